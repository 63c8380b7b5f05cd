// When a locked plugin is launched, and what it is asked before its work begins.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { THIS_PLATFORM } from "../../src/install/providers/layout.ts";
import { plan } from "../../src/project/plan.ts";
import { isRunning, until } from "../rig/job.mjs";
import { project } from "../rig/project.ts";
import { bundle } from "./programs.ts";

const PLUGIN = `
import { appendFileSync } from "node:fs";
import { defineProvider, defineResource } from "../../src/providers/embedded/define/definition.ts";
import { Shapes } from "../../src/providers/embedded/define/shapes.ts";
import { serveProvider } from "../../src/providers/serve/serve.ts";
appendFileSync("launches", process.pid + "\\n");
const check = (region) => (appendFileSync("checks", region + "\\n"), region === "moon" ? "is too far" : undefined);
serveProvider(defineProvider({
  attributes: { region: { shape: Shapes.string, required: true, check } },
  resources: { toy_thing: defineResource({ attributes: {}, create: () => ({}) }) },
}));`;

const EXECUTABLE = `terraform.d/plugins/example.com/acme/toy/1.0.0/${THIS_PLATFORM}/terraform-provider-toy_v1.0.0`;

const code = ({ region = '"north"', version = "~> 1.0" } = {}) => `
terraform {
  required_providers {
    toy = { source = "example.com/acme/toy", version = "${version}" }
  }
}
provider "toy" { region = ${region} }
resource "toy_thing" "a" {}`;

async function initialised(files) {
  const p = project({ "main.tf": code(), ...files }, { TF_CLI_CONFIG_FILE: undefined });
  bundle(PLUGIN, p.at(EXECUTABLE));
  await p.terrane.ok("init");
  return p;
}

const linesOf = (p, name) => (p.read(name) ?? "").split("\n").filter(Boolean);

test("the lock file's plugin starts before the code and its variables are read, and serves the plan", async () => {
  const p = await initialised({ "variables.tf": 'variable "name" {}' });
  const ask = () => until("it was launched", () => p.exists("launches")).then(() => "typed");
  const { changes } = await plan(p.library({ ask }));
  expect(changes.map(({ action }) => action)).toEqual(["create"]);
  expect(linesOf(p, "launches").map(isRunning)).toEqual([false]);
});

test("a plugin that the code no longer needs ends with the command", async () => {
  const p = await initialised();
  p.write({ "main.tf": 'variable "name" {}' });
  const ask = () => until("it was launched", () => p.exists("launches")).then(() => "typed");
  expect((await plan(p.library({ ask }))).changes).toEqual([]);
  expect(linesOf(p, "launches").map(isRunning)).toEqual([false]);
});

test.each(["plan", "validate"])(
  "%s never runs a changed plugin, and refuses it only if it is needed",
  async (command) => {
    const p = await initialised();
    appendFileSync(p.at(EXECUTABLE), "// changed\n");
    expect((await p.terrane.fails(command)).stderr).toContain("The provider differs from the lock file");
    p.write({ "main.tf": "locals { a = 1 }" });
    await p.terrane.ok(command);
    expect(p.exists("launches")).toBe(false);
  },
);

test("a plugin that the lock file has no checksum of is run only if it is needed", async () => {
  const p = await initialised();
  const lock = p.read(".terraform.lock.hcl").replace(/hashes = \[[^\]]*\]/, "");
  p.write({ ".terraform.lock.hcl": lock, "main.tf": 'variable "name" {}' });
  // Time enough for a plugin to have said that it was launched.
  await plan(p.library({ ask: () => sleep(1000, "typed") }));
  expect(p.exists("launches")).toBe(false);
  p.write({ "main.tf": code() });
  await p.terrane.ok("plan");
  expect(linesOf(p, "launches")).toHaveLength(1);
});

test.each([
  ["a syntax error", { "broken.tf": "locals {" }, "broken.tf line 1"],
  [
    "a version that the lock file lacks",
    { "main.tf": code({ version: "2.0.0" }) },
    "The locked version no longer fits",
  ],
  ["a broken lock file", { ".terraform.lock.hcl": "provider {" }, "Mend the lock file"],
])("%s is reported, and leaves no plugin running", async (_, files, message) => {
  const p = await initialised();
  p.write(files);
  expect((await p.terrane.fails("plan")).stderr.replace(/\s+/g, " ")).toContain(message);
  expect(linesOf(p, "launches").filter(isRunning)).toEqual([]);
});

test("a process checks a provider block's settings once", async () => {
  const p = await initialised();
  await p.terrane.apply();
  expect(linesOf(p, "checks")).toEqual(["north"]);
});

test("settings that validation did not know are checked once they are known", async () => {
  const p = await initialised({ "main.tf": `variable "region" {}\n${code({ region: "var.region" })}` });
  expect((await p.terrane.fails("plan -var=region=moon")).stderr).toContain("is too far");
});
