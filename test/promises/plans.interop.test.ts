// Nobody overlooks a destroy, and every "why" has a command.
import assert from "node:assert/strict";
import { test } from "vitest";
import { startFakeGcp } from "../rig/fake-gcp/server.mjs";
import { project } from "../rig/project.ts";
import { GOOGLE } from "./configurations.ts";

const many = (input) => `resource "terraform_data" "web" {\n  count = 60\n  input = "${input}"\n}\n`;
const DB = 'resource "terraform_data" "db" { input = { size = "large" } }\n';
const bucket = (storageClass) => `${GOOGLE}
resource "google_storage_bucket" "reports" {
  name          = "acme-reports"
  location      = "EU"
  storage_class = "${storageClass}" # chosen for cost
}
`;
const machine = (type, name, attributes) => ({
  mode: "managed",
  type,
  name,
  provider: `provider["registry.terraform.io/hashicorp/${type.split("_")[0]}"]`,
  instances: [{ schema_version: 0, attributes }],
});

async function losingTheDatabase() {
  const p = project({ "main.tf": DB + many("a") });
  await p.terrane.apply();
  p.write({ "main.tf": many("b") });
  return p;
}

/** Runs `body` on a bucket that was changed in the console. The change must outlast it. */
async function drifted(body) {
  const gcp = await startFakeGcp();
  const p = project({ "main.tf": bucket("STANDARD") }, gcp.env);
  await p.terrane.ok("init");
  await p.terrane.apply();
  await gcp.api("PATCH", "/storage/v1/b/acme-reports", { storageClass: "NEARLINE" });
  await body(p);
  assert.equal((await gcp.api("GET", "/storage/v1/b/acme-reports")).storageClass, "NEARLINE");
}

test("a destroy among sixty updates is named on the last screen", async () => {
  const p = await losingTheDatabase();
  assert.match((await p.terrane.ok("plan -no-color")).stdout.split("\n").slice(-24).join("\n"), /terraform_data\.db/);
  assert((await p.terrane.ok("plan -no-color -summary")).stdout.split("\n").length < 90);
});

test("-allow-destroy stops whatever it does not name, before anything changes", async () => {
  const p = await losingTheDatabase();
  const before = p.read("terraform.tfstate");
  for (const allowed of ["none", "terraform_data.web[*]"]) {
    assert.match(
      (await p.terrane.fails(`apply -auto-approve -no-color -allow-destroy=${allowed}`)).output,
      /terraform_data\.db/,
    );
  }
  assert.equal(p.read("terraform.tfstate"), before);
  await p.terrane.apply("-allow-destroy=terraform_data.db");
});

test("a rename is recognised, and the moved block is offered", async () => {
  const p = project({ "main.tf": DB });
  await p.terrane.apply();
  p.write({ "main.tf": DB.replace('"db"', '"orders"') });
  assert.match(
    (await p.terrane.ok("plan -no-color")).output,
    /moved \{\s+from = terraform_data\.db\s+to += terraform_data\.orders/,
  );
});

test("the workspace is shown, and can be insisted on", async () => {
  const p = project({ "main.tf": DB });
  await p.terrane.ok("workspace new production");
  assert.match((await p.terrane.ok("plan -no-color")).output, /production/);
  await p.terrane.fails("apply -auto-approve -expect-workspace=staging");
  await p.terrane.apply("-expect-workspace=production");
});

test("vars says where each value came from, and what it overrode", async () => {
  const p = project(
    {
      "main.tf": 'variable "v" { default = "1" }\nvariable "token" { sensitive = true }\n',
      "terraform.tfvars": 'v = "3"\ntoken = "c4n4ry"\n',
      "a.auto.tfvars.json": '{"v": "4"}',
      "b.auto.tfvars": 'v = "5"\n',
    },
    { TF_VAR_v: "2" },
  );
  const { stdout } = await p.terrane.ok("vars -json");
  const { v } = JSON.parse(stdout);
  assert.equal(v.value, "5");
  assert.match(v.source, /b\.auto\.tfvars/);
  assert.deepEqual(
    v.overridden.map((entry) => entry.value),
    ["4", "3", "2", "1"],
  );
  assert(!stdout.includes("c4n4ry"));
});

test("the page of a plan stands alone, keeps text as text and hides secrets", async () => {
  const p = project({
    "main.tf":
      'resource "terraform_data" "a" {\n  for_each = toset(["<img src=x>"])\n  input = ["</script><marquee>", sensitive("c4n4ry")]\n}\n',
  });
  await p.terrane.ok("plan -out=tfplan");
  const { stdout } = await p.terrane.ok("show -html tfplan");
  assert.match(stdout, /terraform_data\.a/);
  assert.doesNotMatch(stdout, /<img src=x>|<marquee>|c4n4ry|(src|href)="https?:/);
});

test("drift -adopt writes reality into the code and nothing else", () =>
  drifted(async (p) => {
    await p.terrane.exits(2, "plan -detailed-exitcode");
    assert.match((await p.terrane.exits(2, "drift -no-color")).stdout, /storage_class/);
    await p.terrane.ok("drift -auto-approve -adopt=google_storage_bucket.reports");
    assert.equal(p.read("main.tf"), bucket("NEARLINE"));
    await p.terrane.planIsEmpty();
  }));

test("drift -ignore hands the attribute to its other owner", () =>
  drifted(async (p) => {
    await p.terrane.ok("drift -auto-approve -ignore=google_storage_bucket.reports");
    assert.match(p.read("main.tf"), /ignore_changes = \[storage_class\]/);
    await p.terrane.planIsEmpty();
  }));

test("import -generate ends in an empty plan", async () => {
  const gcp = await startFakeGcp({ buckets: ["acme-old"] });
  const p = project({ "main.tf": GOOGLE }, gcp.env);
  await p.terrane.ok("init");
  await p.terrane.ok("import -generate google_storage_bucket.old acme-old");
  await p.terrane.planIsEmpty();
  await p.terrane.ok("fmt -check");
});

test("inventory lists the machines in the state for Ansible", async () => {
  const resources = [
    machine("aws_instance", "web", {
      id: "i-1",
      public_ip: "192.0.2.10",
      private_ip: "192.0.2.11",
      tags: { role: "web" },
    }),
    machine("google_compute_instance", "db", {
      id: "db",
      name: "db",
      network_interface: [{ network_ip: "192.0.2.20", access_config: [] }],
    }),
  ];
  const p = project({
    "terraform.tfstate": JSON.stringify({
      version: 4,
      terraform_version: "1.5.0",
      serial: 1,
      lineage: "l",
      outputs: {},
      resources,
    }),
  });
  const { _meta } = await p.terrane.json("inventory --list");
  assert.deepEqual(
    Object.values(_meta.hostvars)
      .map((host) => host.ansible_host)
      .sort(),
    ["192.0.2.10", "192.0.2.20"],
  );
});
