import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { startStateServer } from "../../bench/crash/state-server.mjs";
import { until } from "../rig/job.mjs";
import { factsOf, NOTES, watched } from "./rig.ts";

const HEAD = `${NOTES}provider "notes" { dir = "\${path.cwd}/notes" }\n`;
const note = (text) => `resource "notes_note" "a" {\n  name = "a"\n  text = ${text}\n}\n`;
const source = (kind, name) => `${kind} "notes_text" "t" { name = "${name}" }\n`;
const output = (value) => `output "o" { value = ${value} }\n`;
const outputOf = ({ plan }) => plan?.outputs.find(({ name }) => name === "o")?.after.value;
const summaries = ({ diagnostics }) => diagnostics.map(({ summary }) => summary);

test("objects and data sources are read once, and again on request", async () => {
  const code = (text, name) => ({ "main.tf": HEAD + note(text) + source("data", name) });
  const { p, watch, reads, after, apply } = watched({ ...code('"one"', "x"), "notes/x": "x", "notes/y": "y" });
  await apply();
  const first = await watch.plan();
  expect(reads.splice(0).sort()).toEqual(["data x", "object a"]);

  p.write({ "notes/a": "drifted", "main.tf": "broken {" });
  expect((await after("files")).plan).toBeUndefined();
  p.write(code('"two"', "x"));
  const second = await after("files");
  expect(factsOf(second).text).toContain('"one" -> "two"');
  expect([reads, second.readAt]).toEqual([[], first.readAt]);

  p.write(code('"two"', "y"));
  await after("files");
  expect(reads.splice(0)).toEqual(["data y"]);

  watch.readAgain();
  const third = await after("request");
  expect(factsOf(third).text).toContain('"drifted" -> "two"');
  expect(third.readAt > first.readAt).toBe(true);
});

test("an ephemeral resource is opened for each plan, and a failed read is tried again", async () => {
  const main = HEAD + source("ephemeral", "x") + source("data", "y");
  const { p, watch, reads } = watched({ "main.tf": main, "notes/x": "x" });
  expect(summaries(await watch.plan())).toEqual(["No such note"]);
  p.write({ "notes/y": "y" });
  expect(summaries(await watch.plan())).toEqual([]);
  await watch.plan();
  expect(reads.sort()).toEqual(["data y", "data y", "ephemeral x", "ephemeral x", "ephemeral x"]);
});

test("another provider block reads the objects that it leads to", async () => {
  const code = (dir) =>
    `${NOTES}provider "notes" { dir = "\${path.cwd}/${dir}" }\n${source("data", "x")}${output("data.notes_text.t.text")}`;
  const { p, watch, after } = watched({ "main.tf": code("north"), "north/x": "cold", "south/x": "warm" });
  expect(outputOf(await watch.plan())).toBe("cold");
  p.write({ "main.tf": code("south") });
  expect(outputOf(await after("files"))).toBe("warm");
});

const relink = (p, name, target) => {
  fs.symlinkSync(target, p.at("next"));
  fs.renameSync(p.at("next"), p.at(name));
};
const viaModule = `module "m" { source = "./link" }\n${output("module.m.o")}`;
const viaVariable = `variable "v" { default = "old" }\n${output("var.v")}`;

test.each([
  ["a file in a folder that is made later", { "main.tf": output('file("a/b/c")') }, { "a/b/c": "new" }],
  ["a module that is made later", { "main.tf": viaModule }, { "link/main.tf": output('"new"') }],
  ["the first file of an empty folder", {}, { "main.tf": output('"new"') }],
  ["a new variables file", { "main.tf": viaVariable }, { "terraform.tfvars": 'v = "new"' }],
  ["a broken terrane.hcl", { "main.tf": output('"new"'), "terrane.hcl": "{" }, { "terrane.hcl": "# fine" }],
  ["a new terrane.hcl", { "main.tf": viaVariable }, { "terrane.hcl": 'root "." { env = { TF_VAR_v = "new" } }' }],
  ["a damaged state", { "main.tf": output('"new"'), "terraform.tfstate": "{" }, { "terraform.tfstate": null }],
  ["a broken lock file", { "main.tf": output('"new"'), ".terraform.lock.hcl": "{" }, { ".terraform.lock.hcl": "#" }],
  ["another workspace", { "main.tf": output("terraform.workspace") }, { ".terraform/environment": "new" }],
  [
    "a file that a data source is given",
    { "main.tf": `data "local_file" "f" { filename = "f" }\n${output("data.local_file.f.content")}`, f: "old" },
    { f: "new" },
  ],
  [
    "a file that a data source did not find",
    { "main.tf": `data "local_file" "f" { filename = "a/f" }\n${output("data.local_file.f.content")}` },
    { "a/f": "new" },
  ],
])("it follows %s", async (_, before, edit) => {
  const { p, watch, after } = watched(before);
  expect(outputOf(await watch.plan())).not.toBe("new");
  p.write(edit);
  expect(outputOf(await after("files"))).toBe("new");
});

test("it follows links: to a file's text, and to another folder", async () => {
  const { p, watch, after } = watched({
    "main.tf": viaModule,
    "a/.keep": "",
    "b/main.tf": output('"b"'),
    real: output(1),
  });
  relink(p, "link", "a");
  relink(p, "a/main.tf", "../real");
  expect(outputOf(await watch.plan())).toBe(1);
  p.write({ real: output(2) });
  expect(outputOf(await after("files"))).toBe(2);
  relink(p, "link", "b");
  expect(outputOf(await after("files"))).toBe("b");
});

test("an editor's own files are no reason to plan", async () => {
  const { p, watch } = watched({ "main.tf": output(1) });
  await watch.plan();
  p.write({ ".main.tf.swp": "x", "main.tf~": "x", "README.md": "x", "new.tf": "#" });
  expect(await watch.changed()).toEqual({ kind: "files", files: ["new.tf"] });
});

test("a plan that a save overtakes is not given", async () => {
  const { p, watch, hooks } = watched({ "main.tf": HEAD + source("data", "x") + output(1), "notes/x": "" });
  hooks.onEvent = () => {
    hooks.onEvent = () => {};
    p.write({ "main.tf": output(2) });
  };
  expect(outputOf(await watch.plan())).toBe(2);
});

test("it follows another root's outputs, from before that has a state", async () => {
  const main = `data "terraform_remote_state" "r" {\n  backend = "local"\n  config = { path = "other/terraform.tfstate" }\n}\n`;
  const { p, watch, after } = watched({ "main.tf": main + output("data.terraform_remote_state.r.outputs.o") });
  expect(summaries(await watch.plan())).toEqual(["There is no such remote state"]);
  for (const value of [1, 2]) {
    p.write({ "other/main.tf": output(value) });
    await p.terrane.in(p.at("other")).apply();
    let made = await after("other-state");
    while (outputOf(made) !== value) made = await after("other-state");
    expect(summaries(made)).toEqual([]);
  }
});

test("a new backend waits for init, and is then polled, and neither locked nor read for a save", async () => {
  const server = await startStateServer();
  const { p, watch, after } = watched({ "main.tf": output(1) });
  await watch.plan();
  p.write({ "backend.tf": server.config });
  expect((await after("files")).diagnostics[0].detail).toContain("terrane init");
  await p.terrane.ok("init");
  await p.terrane.apply();
  server.lock = JSON.stringify({ ID: "another run's" });
  const read = await after("files");
  expect([read.where.backend, read.plan.applyable]).toEqual(["http", false]);

  server.lock = null;
  p.write({ "main.tf": output(2) });
  expect((await after("files")).plan.applyable).toBe(true);
  await p.terrane.apply();
  const now = performance.now.bind(performance);
  const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 10_000);
  onTestFinished(() => later.mockRestore());
  expect((await after("state")).plan.applyable).toBe(false);

  await server.close();
  p.write({ "main.tf": output(3) });
  expect(factsOf(await after("files")).text).toContain("2 -> 3");
});

test("an apply is left to end first, and what a killed one had done is seen", async () => {
  const { p, watch, fresh } = watched({
    "main.tf": `resource "terraform_data" "done" {}
resource "terraform_data" "stuck" {
  input = terraform_data.done.id
  provisioner "local-exec" { command = "touch begun; while [ -e begun ]; do sleep 0.1; done" }
}`,
  });
  await watch.plan();
  const job = p.terrane.start("apply -auto-approve");
  const changed = watch.changed();
  await until("the provisioner began", () => p.exists("begun"), job);
  expect(await Promise.race([changed, sleep(600, "quiet")])).toBe("quiet");
  job.kill();
  await job.done;
  p.write({ begun: null });
  expect(await changed).toEqual({ kind: "state" });
  const { text } = factsOf(await watch.plan());
  expect(text).not.toContain("terraform_data.done");
  expect(text).toBe(factsOf(await fresh()).text);
});

test("a file that is emptied and then written is read when it is whole", async () => {
  const { p, watch } = watched({ "main.tf": output(1) });
  await watch.plan();
  p.write({ "main.tf": "" });
  setTimeout(() => p.write({ "main.tf": output(2) }), 100);
  await watch.changed();
  expect(p.read("main.tf")).toBe(output(2));
});

test("a changed passphrase is tried on the state", async () => {
  const main = `variable "key" {}
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.key
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
${output(1)}`;
  const key = (text) => ({ "terraform.tfvars": `key = "${text} of sixteen letters"` });
  const { p, watch, after, apply, fresh } = watched({ "main.tf": main, ...key("right") });
  await apply();
  expect((await watch.plan()).plan.applyable).toBe(false);
  p.write(key("wrong"));
  const refused = await after("files");
  expect([refused.plan, summaries(refused)]).toEqual([undefined, summaries(await fresh())]);
});
