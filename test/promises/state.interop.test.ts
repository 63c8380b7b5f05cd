// State is never lost, never overwritten, and never more exposed than it must be.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { test } from "vitest";
import { startFakeGcp } from "../rig/fake-gcp/server.mjs";
import { filesIn } from "../rig/folder.mjs";
import { until } from "../rig/job.mjs";
import { project } from "../rig/project.ts";

const ITEMS = 'variable "n" { default = 3 }\nresource "terraform_data" "item" { count = var.n }\n';
const SECRET = 'variable "token" { sensitive = true }\nresource "terraform_data" "login" { input = var.token }\n';
const CANARY = { TF_VAR_token: "c4n4ry-5f1e" };
const ENCRYPTION = `terraform {
  encryption {
    key_provider "pbkdf2" "k" { passphrase = "a passphrase for this check" }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
    plan { method = method.aes_gcm.m }
  }
}
`;

const GCS_BACKEND = 'terraform {\n  backend "gcs" {\n    bucket = "states"\n    prefix = "p"\n  }\n}\n';

/** A resource whose creation writes the file "reached", then waits for as long as the file "hold" exists. */
const SLOW = `resource "terraform_data" "slow" {
  provisioner "local-exec" {
    command = "touch reached; n=0; while [ -e hold ] && [ $n -lt 300 ]; do sleep 0.1; n=$((n+1)); done"
  }
}
`;

/** The files under `dir` that hold `text`, plainly or gzipped. */
function filesHolding(dir, text) {
  const unpacked = (bytes) => (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes);
  return Object.entries(filesIn(dir))
    .filter(([, bytes]) => unpacked(bytes).includes(text))
    .map(([name]) => name);
}

async function holdApply(p) {
  p.write({ hold: "" });
  const job = p.terrane.start("apply -auto-approve -no-color");
  await until("the slow step began", () => p.exists("reached"), job);
  return job;
}

async function rollsBack(p) {
  await p.terrane.ok("init");
  await p.terrane.apply();
  await p.terrane.ok("state rm terraform_data.item[1]");
  const before = await p.terrane.json("state pull");
  const good = (await p.terrane.json("state history -json")).find((entry) => entry.resources === 3);
  await p.terrane.ok(`state restore -auto-approve ${good.version}`);
  await p.terrane.planIsEmpty();
  const after = await p.terrane.json("state pull");
  assert(after.lineage === before.lineage && after.serial > before.serial);
}

test("a mistaken state rm is undone, locally", () => rollsBack(project({ "main.tf": ITEMS })));
test("a mistaken state rm is undone, in a versioned bucket", async () => {
  const gcp = await startFakeGcp({ buckets: ["states"] });
  await rollsBack(project({ "main.tf": ITEMS + GCS_BACKEND }, gcp.env));
});

for (const [how, content] of [
  ["deleted", null],
  ["emptied", ""],
]) {
  test(`a state that was ${how} is noticed, and comes back whole`, async () => {
    const p = project({ "main.tf": ITEMS });
    await p.terrane.apply();
    p.write({ "terraform.tfstate": content, "terraform.tfstate.backup": null });
    assert.match((await p.terrane.ok("plan -no-color")).output, /state restore/);
    const [newest] = await p.terrane.json("state history -json");
    await p.terrane.ok(`state restore -auto-approve ${newest.version}`);
    await p.terrane.planIsEmpty();
  });
}

test("a runner that vanishes with its disk has left its finished work in the bucket", async () => {
  const gcp = await startFakeGcp({ buckets: ["states"] });
  const files = { "main.tf": ITEMS + GCS_BACKEND + SLOW.replace("{\n", "{\n  depends_on = [terraform_data.item]\n") };
  const p = project(files, gcp.env);
  const colleague = project(files, gcp.env);
  await p.terrane.ok("init");
  await colleague.tofu.ok("init");
  const job = await holdApply(p);
  await sleep(3000);
  job.kill();
  p.write({ hold: null });
  assert.equal((await colleague.tofu.ok("state list")).stdout.match(/item/g)?.length, 3);
});

test("a live lock is not broken, and a run that lost its lock overwrites nothing", async () => {
  const gcp = await startFakeGcp({ buckets: ["states"] });
  const p = project({ "main.tf": GCS_BACKEND + SLOW }, gcp.env);
  const other = project({ "main.tf": GCS_BACKEND + ITEMS }, gcp.env);
  await p.terrane.ok("init");
  await other.terrane.ok("init");
  await other.tofu.ok("init");
  const job = await holdApply(p);
  const { generation } = await gcp.api("GET", "/storage/v1/b/states/o/p%2Fdefault.tflock");
  assert((await other.terrane.fails("plan -no-color")).output.includes(generation));
  await other.terrane.fails(`force-unlock -force ${generation}`);
  await other.tofu.ok(`force-unlock -force ${generation}`);
  await other.tofu.apply();
  p.write({ hold: null });
  assert.equal((await job.done).code, 1);
  assert.equal((await other.tofu.ok("state list")).stdout.match(/item/g)?.length, 3);
  assert.match(p.read("errored.tfstate"), /slow/);
});

test("whatever holds a secret is readable by its owner alone, and can be listed without showing it", async () => {
  const p = project({ "main.tf": SECRET }, CANARY);
  await p.terrane.apply();
  await p.terrane.ok("plan -replace=terraform_data.login -out=tfplan");
  await p.terrane.ok("apply tfplan");
  for (const name of ["tfplan", ...filesHolding(p.dir, "c4n4ry")])
    assert.equal(fs.statSync(p.at(name)).mode & 0o077, 0, name);
  const { stdout } = await p.terrane.ok("state secrets -json");
  assert(JSON.parse(stdout).some((entry) => entry.address === "terraform_data.login") && !stdout.includes("c4n4ry"));
});

test("encrypted state goes both ways with OpenTofu's", async () => {
  const p = project({ "main.tf": SECRET + ENCRYPTION }, CANARY);
  await p.terrane.ok("plan -out=tfplan");
  await p.terrane.ok("apply tfplan");
  await p.tofu.planIsEmpty();
  await p.tofu.apply("-replace=terraform_data.login");
  await p.terrane.planIsEmpty();
  assert.deepEqual(filesHolding(p.dir, "c4n4ry"), []);
});

test("state encrypt leaves no clear copy behind", async () => {
  const p = project({ "main.tf": SECRET }, CANARY);
  await p.terrane.apply();
  await p.terrane.apply("-replace=terraform_data.login");
  p.write({ "encryption.tf": ENCRYPTION });
  await p.terrane.ok("state encrypt -auto-approve");
  assert.deepEqual(filesHolding(p.dir, "c4n4ry"), []);
  await p.tofu.planIsEmpty();
});
