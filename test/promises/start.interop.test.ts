// A fresh machine: no plugins, no mirror, no network.
import assert from "node:assert/strict";
import { test } from "vitest";
import { listen } from "../rig/listen.mjs";
import { project } from "../rig/project.ts";
import { fixture } from "./configurations.ts";

// The only way out is a proxy that hangs up on every tunnel.
const BARE = { TF_CLI_CONFIG_FILE: undefined, HTTPS_PROXY: (await listen(() => ({ status: 403 }))).url };

test("the first file is made, repaired and destroyed with nothing installed", async () => {
  const p = project({ "main.tf": fixture("first-file/main.tf") });
  await p.terrane.ok("init", BARE);
  await p.terrane.apply("", BARE);
  assert.equal(p.read("tervitus.txt"), "Tere! See fail sündis koodist.");
  await p.terrane.planIsEmpty("", BARE);
  p.write({ "tervitus.txt": "changed by hand" });
  await p.terrane.exits(2, "plan -detailed-exitcode", BARE);
  await p.terrane.apply("", BARE);
  await p.terrane.ok("destroy -auto-approve", BARE);
  assert(!p.exists("tervitus.txt"));
});

test("the real plugins take over from the embedded providers with an empty plan", async () => {
  const p = project({
    "main.tf": `resource "random_pet" "a" {}
resource "random_password" "a" { length = 20 }
resource "random_id" "a" { byte_length = 4 }
resource "time_static" "a" {}
resource "null_resource" "a" { triggers = { pet = random_pet.a.id } }
resource "local_sensitive_file" "a" {
  filename = "a.txt"
  content  = random_password.a.result
}
`,
  });
  await p.terrane.apply("", BARE);
  await p.tofu.ok("init");
  await p.tofu.planIsEmpty();
  await p.terrane.ok("init");
  await p.terrane.planIsEmpty();
});

test("every variable type gives what the peer gives", async () => {
  const outputs = async (who) => {
    const p = project({ "main.tf": fixture("variable-types/main.tf") });
    await p[who].apply();
    return p[who].json("output -json");
  };
  assert.deepEqual(await outputs("terrane"), await outputs("tofu"));
});

test("a local module needs no init", async () => {
  const p = project({
    "main.tf": 'module "m" { source = "./m" }\noutput "o" { value = module.m.o }\n',
    "m/main.tf": 'output "o" { value = 7 }\n',
  });
  await p.terrane.apply();
  assert.equal((await p.terrane.ok("output -raw o")).stdout, "7");
});

test("an unreachable registry is a quick error that names the provider", async () => {
  const p = project({ "main.tf": 'resource "aws_vpc" "a" {}\n' });
  assert.match((await p.terrane.fails("init", BARE)).output, /hashicorp\/aws/);
}, 20_000);
