// `terrane plan -watch` as a process, with a plugin that is one too.
import { once } from "node:events";
import { expect, test } from "vitest";
import { buildNotesPlugin } from "../providers/programs.ts";
import { Folder } from "../rig/folder.mjs";
import { isRunning, signal, until } from "../rig/job.mjs";
import { project } from "../rig/project.ts";
import { startWatch } from "./process.ts";
import { NOTES } from "./rig.ts";

function withPlugin(files) {
  const bin = new Folder();
  buildNotesPlugin(bin.at("terraform-provider-notes"));
  bin.write({ "cli.tfrc": `provider_installation {\n dev_overrides {\n "acme/notes" = "${bin.dir}"\n }\n}` });
  const p = project(files, { TF_CLI_CONFIG_FILE: bin.at("cli.tfrc") });
  return { p, running: () => p.read("launches").trim().split("\n").map(Number).filter(isRunning) };
}

test("a session: errors, edits, an apply beside it, Enter, a crash and SIGTERM", { timeout: 120_000 }, async () => {
  const code = (text, dir = ".") => ({
    "main.tf": `${NOTES}provider "notes" { dir = "${dir}" }\nresource "notes_note" "a" {\n name = "a"\n text = "${text}"\n}`,
  });
  const { p, running } = withPlugin({ ...code("one"), "terrane.hcl": "{" });
  const { child, result, next } = startWatch(p);

  await next("There is no plan");
  await until("it named the file", () => result.errors.includes("terrane.hcl"));
  p.write({ "terrane.hcl": "# mended" });
  expect(await next("Plan: 1 to add")).toMatch(/Terrane will perform[^]*real objects were read at [\d:]+, \w+ ago/);
  const [first] = running();
  p.write(code("two"));
  expect(await next('"two"')).toMatch(/Changed: main.tf[^]*\nwas +\+ text = "one"\nnow +\+ text = "two"\n\nPlan: 1/);
  expect(running()).toEqual([first]);

  signal(first, "SIGKILL");
  await until("the plugin ended", () => !isRunning(first));
  for (const dir of ["./", "././", "./././"]) {
    p.write(code(`in ${dir}!`, dir));
    await next(`in ${dir}!`);
  }
  await until("the plugins of the earlier blocks ended", () => running().length <= 2);

  await p.terrane.apply();
  expect(await next("No changes.")).toMatch(/The state has changed[^]*gone +# notes_note.a is no longer in the plan/);
  p.write({ a: "drifted" });
  child.stdin.end("\n");
  expect(await next("Reading again")).toContain('"drifted" -> "in ./././!"');
  p.write(code("after the end of the input"));
  await next("after the end");

  child.kill("SIGTERM");
  await once(child, "close");
  expect([result.code, running()]).toEqual([0, []]);
});

test("after 10,000 calls a plugin is replaced, and nothing is read again", { timeout: 120_000 }, async () => {
  const code = (count, word) => ({
    "main.tf": `${NOTES}provider "notes" { dir = "notes" }
data "notes_text" "t" { name = "x" }
resource "notes_note" "n" {\n count = ${count}\n name = "n\${count.index}"\n}
output "o" { value = "${word} \${data.notes_text.t.text}" }`,
  });
  const { p, running } = withPlugin({ ...code(1, "first"), "notes/x": "old" });
  const { next } = startWatch(p);
  await next("first old");
  const [first] = running();
  p.write({ ...code(5010, "second"), "notes/x": "new" });
  await next("second old");
  p.write(code(1, "third"));
  await next("third old");
  expect(running()).toHaveLength(1);
  expect(running()).not.toContain(first);
});

test("the differences hide secrets, also one that the last plan did not know to be one", async () => {
  const code = (input) => ({ "main.tf": `resource "terraform_data" "a" { input = ${input} }` });
  const p = project(code('{ a = "first-secret", b = "abc", c = sensitive("third-secret") }'));
  const { next } = startWatch(p);
  await next("Plan:");
  const shown = [];
  for (const input of [
    '{ a = "open", b = sensitive("abc"), c = sensitive("third-secret"), d = sensitive("first-secret") }',
    '{ a = "open", b = sensitive("abc"), c = sensitive("fourth-secret"), d = sensitive("first-secret") }',
  ]) {
    p.write(code(input));
    shown.push(await next("Changed: main.tf"));
  }
  expect(shown[0]).toMatch(/now +\+ a = "open"/);
  expect(shown[1]).toContain("a value that is not shown differs");
  expect(shown.join()).not.toMatch(/-secret|abc/);
});

test("a secret stays out of the differences once nothing uses it, and out of the names of changed files", async () => {
  const code = (isSecret, input) => ({
    "main.tf": `variable "a" {\n default = "first-secret"\n sensitive = ${isSecret}\n}
resource "terraform_data" "a" { input = ${input} }`,
  });
  const p = project(code(false, "var.a"));
  const { next } = startWatch(p);
  await next("Plan:");
  p.write(code(true, "nonsensitive(fileexists(var.a))"));
  const unused = await next("= false");
  p.write({ "first-secret": "x" });
  const named = await next("= true");
  expect(named).toContain("Changed: a file");
  expect(unused + named).not.toContain("first-secret");
});

test.each([
  ["-out=saved", "-out does not go with -watch"],
  ["-detailed-exitcode", "-detailed-exitcode does not go with -watch"],
  ["-json", "-json does not go with -watch"],
  ["-all", "-all does not go with -watch"],
  ["-refresh=false -refresh-only", "Conflicting flags"],
])("%s is refused", async (flags, message) => {
  const p = project({ "main.tf": "" });
  expect((await p.terrane.fails(`plan -watch ${flags}`)).output).toContain(message);
  expect(p.list(".")).toEqual(["main.tf"]);
});
