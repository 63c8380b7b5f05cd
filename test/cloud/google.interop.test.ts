// A team's life with Google Cloud, start to finish: the real google provider and the gcs backend against fake-gcp.
// The steps build on each other, so read the first failure first.
import assert from "node:assert/strict";
import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { test } from "vitest";
import { tail, until } from "../rig/job.mjs";
import { project } from "../rig/project.ts";
import { twoCheckouts } from "./checkouts.ts";
import {
  addresses,
  changesNothing,
  cloud,
  exists,
  gcp,
  generations,
  image,
  inOrder,
  lock,
  minInstances,
  passwords,
  recordedMinInstances,
  scaleInConsole,
  service,
  serviceName,
  state,
} from "./google-console.ts";

const PASSWORDS = ["first-s3cret-7f3a9c", "second-s3cret-51be02"];
const p = project({}, { ...gcp.env, TF_VAR_db_password: PASSWORDS[0] });
const { ours, theirs, edit } = twoCheckouts(p, "google");
const [dev, peerDev] = [ours, theirs].map((tool) => tool.in(`${tool.dir}/envs/dev`));
const [prod, peerProd] = [ours, theirs].map((tool) =>
  tool.in(`${tool.dir}/envs/prod`, { TF_VAR_project_id: "acme-prod" }),
);

const SERVICE = "module.app.module.orders.google_cloud_run_v2_service.this";
const VERSION = "module.app.google_secret_manager_secret_version.db";
const EVERYTHING = [
  SERVICE,
  VERSION,
  "module.app.google_compute_network.main",
  "module.app.google_compute_subnetwork.app",
  "module.app.google_secret_manager_secret.db",
];
/** Runs `body(job)` while `holder` is stuck rolling out `tag`. Unless killed, the apply must then finish. */
async function midApply(holder, tag, body) {
  service("dev");
  edit({ "envs/dev/image.auto.tfvars": `image = "example/orders:${tag}"\n` });
  let release;
  let reached = false;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  gcp.before = (method, path) => {
    if (reached || method !== "PATCH" || !path.startsWith("/run/")) return undefined;
    reached = true;
    return released;
  };
  const job = holder.start("apply -auto-approve");
  try {
    await until("the apply reached Cloud Run", () => reached, job);
    exists(lock(), "during apply, dev/default.tflock");
    await body(job);
  } finally {
    gcp.before = undefined;
    release();
    await job.done;
  }
  if (job.result.code === "SIGKILL") return;
  assert(job.result.code === 0, `the apply holding the lock exited ${job.result.code}\n${tail(job.result.output)}`);
  assert.equal(image("dev"), `example/orders:${tag}`);
  assert(!lock(), "the lock outlived the apply");
}

test("init installs the provider and records it in the dependency lock file", async () => {
  await dev.ok("init");
  assert.match(fs.readFileSync(`${dev.dir}/.terraform.lock.hcl`, "utf8"), /hashicorp\/google"[^}]*"7\.33\.0"/);
});

test("fmt -recursive finds and repairs a badly laid out file", async () => {
  const appModule = p.read("ours/modules/app/main.tf");
  await ours.ok("fmt -check -recursive");
  p.write({ "ours/modules/app/main.tf": appModule.replace(/^ +/gm, "").replace(/ += /g, "=") });
  try {
    await ours.exits(3, "fmt -check -recursive");
    await ours.ok("fmt -recursive");
    assert.equal(p.read("ours/modules/app/main.tf"), appModule);
  } finally {
    edit({ "modules/app/main.tf": appModule });
  }
});

test("validate accepts the code and rejects mistakes without calling the cloud", async () => {
  const from = gcp.requests.length;
  await dev.ok("validate");
  try {
    for (const mistake of [
      'output "oops" { value = var.undeclared }',
      'variable "oops" { type = string  default = "two arguments on one line" }',
      'resource "google_compute_network" "oops" { nmae = "typo" }',
    ]) {
      p.write({ "ours/envs/dev/oops.tf": `${mistake}\n` });
      await dev.fails("validate");
    }
  } finally {
    p.write({ "ours/envs/dev/oops.tf": null });
  }
  assert.deepEqual(gcp.requests.slice(from), []);
});

test("plan -out proposes five resources, creates none, and keeps the password out of the plan", async () => {
  await changesNothing(async () => {
    const plan = await dev.plan();
    assert.deepEqual(plan.actions, Object.fromEntries(EVERYTHING.map((address) => [address, "create"])));
    assert(!JSON.stringify(plan.resource_changes).includes(PASSWORDS[0]), "the password is in the planned changes");
  });
  const saved = fs.readFileSync(`${dev.dir}/tfplan`);
  const unpacked = saved[0] === 0x1f && saved[1] === 0x8b ? gunzipSync(saved) : saved;
  assert(!unpacked.includes(PASSWORDS[0]), "the password is in the saved plan");
});

test("apply of the saved plan builds everything in order and stores the state in the bucket", async () => {
  await inOrder(() => dev.ok("apply tfplan"));
  assert.equal(
    cloud.subnetworks.get("projects/acme-dev/regions/europe-west1/subnetworks/app")?.ipCidrRange,
    "10.0.1.0/24",
  );
  assert.equal(minInstances("dev"), 1);
  assert.deepEqual(passwords("dev"), [`ENABLED ${PASSWORDS[0]}`]);
  assert.deepEqual(addresses("dev"), [...EVERYTHING].sort());
  assert(!lock(), "the lock outlived the apply");
  assert(!fs.existsSync(`${dev.dir}/terraform.tfstate`), "a local state file was written");
  assert.equal((await dev.ok("output -raw url")).stdout, service("dev").uri);
});

test("the same saved plan is refused a second time, and a new plan is empty", () =>
  changesNothing(async () => {
    service("dev");
    await dev.fails("apply tfplan");
    await dev.planIsEmpty();
  }));

test("the peer reads Terrane's state and plans nothing", async () => {
  service("dev");
  await peerDev.ok("init");
  await peerDev.planIsEmpty();
});

test("prod uses the same module with its own values and its own state", async () => {
  const before = state("dev");
  await prod.ok("init");
  await inOrder(() => prod.apply("-var=image=example/orders:stable"));
  assert.deepEqual([minInstances("prod"), image("prod"), minInstances("dev")], [2, "example/orders:stable", 1]);
  assert.deepEqual(state("dev"), before);
  assert.notEqual(state("prod").lineage, before.lineage);
});

test("the peer changes prod, and Terrane then plans nothing", async () => {
  service("prod");
  await peerProd.ok("init");
  await peerProd.apply();
  assert.equal(image("prod"), "example/orders:1");
  await prod.planIsEmpty();
});

test("a change made in the console shows as drift, and apply undoes it", async () => {
  await scaleInConsole("dev", 5);
  const plan = await dev.plan();
  assert.deepEqual(plan.actions, { [SERVICE]: "update" });
  assert(
    plan.resource_drift?.some((d) => d.address === SERVICE),
    "resource_drift does not list the service",
  );
  assert.equal(recordedMinInstances("dev"), 1, "plan wrote to the state");
  await dev.ok("apply tfplan");
  assert.equal(minInstances("dev"), 1);
});

test("a service deleted in the console is created again", async () => {
  await gcp.api("DELETE", `/run/v2/${serviceName("dev")}`);
  assert.deepEqual((await dev.plan()).actions, { [SERVICE]: "create" });
  await dev.ok("apply tfplan");
  assert.equal(minInstances("dev"), 1);
});

test("-refresh-only records reality and changes nothing", async () => {
  await scaleInConsole("dev", 7);
  await changesNothing(async () => {
    assert.deepEqual((await dev.plan("-refresh-only")).actions, {});
    assert.equal(recordedMinInstances("dev"), 1);
    await dev.apply("-refresh-only");
  });
  assert.deepEqual([recordedMinInstances("dev"), minInstances("dev")], [7, 7]);
});

test("ignore_changes leaves one attribute to its other owner, even during an update", async () => {
  const file = "modules/cloud-run-service/main.tf";
  const lifecycle = "lifecycle { ignore_changes = [template[0].scaling[0].min_instance_count] }";
  edit({ [file]: p.read(`ours/${file}`).replace("  template {", `  ${lifecycle}\n\n  template {`) });
  await scaleInConsole("dev", 9);
  await dev.planIsEmpty();
  edit({ "envs/dev/image.auto.tfvars": 'image = "example/orders:2"\n' });
  await dev.apply();
  assert.deepEqual([image("dev"), minInstances("dev")], ["example/orders:2", 9]);
});

test("a write-only secret is sent again only when its version changes, and is in no state ever stored", async () => {
  for (const tool of [dev, peerDev]) tool.env.TF_VAR_db_password = PASSWORDS[1];
  await dev.planIsEmpty();
  edit({ "envs/dev/password.auto.tfvars": "db_password_version = 2\n" });
  await dev.apply();
  assert.deepEqual(passwords("dev"), [`DESTROYED ${PASSWORDS[0]}`, `ENABLED ${PASSWORDS[1]}`]);
  for (const { meta, data } of cloud.objects.get("acme-tfstate")) {
    for (const text of PASSWORDS.flatMap((password) => [password, btoa(password)]))
      assert(!data.includes(text), `the password is in ${meta.id}`);
  }
});

const reports = (location, protect) => `
import {
  to = google_storage_bucket.reports
  id = "acme-orders-reports"
}

resource "google_storage_bucket" "reports" {
  name     = "acme-orders-reports"
  location = "${location}"
  lifecycle { prevent_destroy = ${protect} }
}
`;

test("an import block adopts a bucket without touching it, down to an empty plan", async () => {
  await gcp.api("POST", "/storage/v1/b?project=acme-dev", { name: "acme-orders-reports", location: "EU" });
  edit({ "envs/dev/reports.tf": reports("EU", true) });
  await changesNothing(async () => {
    const plan = await dev.plan();
    assert.deepEqual(plan.actions, {});
    assert.equal(plan.resource_changes.find((c) => c.name === "reports").change.importing?.id, "acme-orders-reports");
    await dev.ok("apply tfplan");
  });
  assert(addresses("dev").includes("google_storage_bucket.reports"), "the bucket is not in the state");
  await dev.planIsEmpty();
  await peerDev.planIsEmpty();
});

test("prevent_destroy stops a replacement and a destroy before anything is touched", async () => {
  assert(addresses("dev").includes("google_storage_bucket.reports"), "the bucket is not in the state");
  try {
    await changesNothing(async () => {
      await dev.fails("destroy -auto-approve");
      edit({ "envs/dev/reports.tf": reports("US", true) });
      await dev.fails("apply -auto-approve");
    });
  } finally {
    edit({ "envs/dev/reports.tf": reports("EU", false) });
  }
});

test("an apply that fails halfway records what it made, unlocks, and can be resumed", async () => {
  const batch = (range) =>
    edit({
      "envs/dev/batch.tf": `
resource "google_compute_network" "batch" {
  name                    = "batch"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "batch" {
  for_each      = { a = "10.1.0.0/24", b = "${range}" }
  name          = "batch-\${each.key}"
  network       = google_compute_network.batch.id
  ip_cidr_range = each.value
}
`,
    });
  const made = () => [...cloud.subnetworks.keys()].filter((key) => key.includes("/batch-")).length;
  batch("10.1.0.0/24"); // the ranges overlap, so whichever subnet comes second is refused
  try {
    await dev.fails("apply -auto-approve");
  } finally {
    batch("10.2.0.0/24");
  }
  assert.equal(made(), 1);
  assert.equal(
    state("dev").resources.find((r) => r.type === "google_compute_subnetwork" && r.name === "batch")?.instances.length,
    1,
  );
  assert(!lock(), "the lock outlived the failed apply");
  await dev.apply('-target=google_compute_subnetwork.batch["b"]');
  await dev.apply();
  assert.equal(made(), 2);
});

for (const [holder, other] of [
  [peerDev, dev],
  [dev, peerDev],
]) {
  test(`${holder.name}'s lock keeps ${other.name} out until its apply ends`, () =>
    midApply(holder, `held-by-${holder.name}`, async () => {
      const id = lock().meta.generation;
      const { output } = await other.fails("plan");
      assert(output.includes(id), `the refusal does not give the lock id ${id}\n${tail(output)}`);
      await changesNothing(() => other.fails("apply -auto-approve"));
      assert.equal(lock()?.meta.generation, id);
    }));

  test(`${holder.name} dies mid-apply; ${other.name} force-unlocks, by the right id only`, async () => {
    await midApply(holder, `${holder.name}-died`, (job) => job.kill());
    const id = exists(lock(), "the stale lock").meta.generation;
    try {
      await other.fails("force-unlock -force 1234567");
      assert.equal(lock()?.meta.generation, id);
      await other.ok(`force-unlock -force ${id}`);
      assert(!lock(), "the lock is still there");
    } finally {
      if (lock()) await gcp.api("DELETE", "/storage/v1/b/acme-tfstate/o/dev%2Fdefault.tflock");
    }
    await other.apply();
    assert.equal(image("dev"), `example/orders:${holder.name}-died`);
  });
}

test("the versions kept in the bucket have one lineage and a serial that never goes back", () => {
  const history = generations("dev/default.tfstate").map((o) => JSON.parse(o.data));
  const serials = history.map((s) => s.serial);
  assert(serials.at(-1) > 5, `the state reached only serial ${serials.at(-1)}`);
  assert.equal(new Set(history.map((s) => s.lineage)).size, 1);
  assert.deepEqual(
    serials,
    [...serials].sort((a, b) => a - b),
  );
});

test("destroy removes dev in order and leaves prod; then prod", async () => {
  service("dev");
  await inOrder(() => dev.ok("destroy -auto-approve"));
  assert.deepEqual([...cloud.services.keys()], [serviceName("prod")]);
  await inOrder(() => prod.ok("destroy -auto-approve"));
  assert.deepEqual(
    ["networks", "subnetworks", "services", "secrets", "buckets"].flatMap((kind) => [...cloud[kind].keys()]),
    ["acme-tfstate"],
  );
  assert.deepEqual([addresses("dev"), addresses("prod")], [[], []]);
});
