import { expect, test } from "vitest";
import { buildNotesPlugin } from "../../../test/providers/programs.ts";
import { until } from "../../../test/rig/job.mjs";
import { project } from "../../../test/rig/project.ts";

const PLATFORM = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const noteOf = (name, text) => `resource "notes_note" "a" {\n name = "${name}"\n text = "${text}"\n tags = ["x"]\n}\n`;

async function initialized(peer, files) {
  const requirement = 'terraform {\n required_providers {\n notes = { source = "example.com/test/notes" }\n }\n}';
  const p = project({ "versions.tf": requirement, ...files });
  buildNotesPlugin(p.at(`plugins/example.com/test/notes/1.0.0/${PLATFORM}/terraform-provider-notes_v1.0.0`));
  await p[peer].ok("init -plugin-dir=plugins");
  return p;
}

test.each(["tofu", "terrane"])("%s creates, repairs, replaces, imports and destroys with it", async (engine) => {
  const rest = `
    data "notes_text" "a" { name = notes_note.a.path }
    ephemeral "notes_text" "a" { name = notes_note.a.path }
    output "twice" { value = provider::notes::repeat(data.notes_text.a.text, 2) }`;
  const p = await initialized(engine, { "main.tf": noteOf("first", "hi"), "rest.tf": rest });
  expect((await p[engine].apply()).stdout).toContain('twice = "hihi"');
  await p[engine].planIsEmpty();

  p.write({ first: "drifted", "rest.tf": null });
  expect((await p[engine].apply("-no-color")).stdout).toContain("0 added, 1 changed, 0 destroyed");
  expect(p.read("first")).toBe("hi");

  const adopted =
    'import {\n to = notes_note.b\n id = "found"\n}\nresource "notes_note" "b" {\n name = "found"\n text = "old"\n}';
  p.write({ "main.tf": noteOf("second", "hi") + adopted, found: "old" });
  expect((await p[engine].apply("-no-color")).stdout).toContain("1 imported, 1 added, 0 changed, 1 destroyed");
  expect(["first", "second"].map((name) => p.read(name))).toEqual([null, "hi"]);

  await p[engine].apply("-destroy");
  expect(["second", "found"].map((name) => p.read(name))).toEqual([null, null]);
});

test("tofu shows its errors at their arguments, and interrupts it", async () => {
  const p = await initialized("tofu", { "main.tf": noteOf("two words", "") });
  const { diagnostics } = JSON.parse((await p.tofu.fails("validate -json")).stdout);
  expect(diagnostics).toMatchObject([
    { detail: 'The argument "name" must be one word.', range: { start: { line: 2 } } },
  ]);

  p.write({ "main.tf": noteOf("slow", "wait") });
  const job = p.tofu.start("apply -auto-approve -no-color", { TF_LOG: "debug" });
  await until("the create began", () => /notes_v1.0.0: waiting/.test(job.result.stderr), job);
  job.kill("SIGINT");
  const { code, stderr } = await job.done;
  expect(code).toBe(1);
  expect(stderr).toMatch(/Error: The provider failed[^]*aborted/);
  expect(stderr).toContain("configuring client automatic mTLS");
});

test("terraform invokes its action", async () => {
  const p = await initialized("terraform", { "main.tf": 'action "notes_stamp" "a" {\n config { name = "a" }\n}' });
  expect((await p.terraform.apply("-invoke=action.notes_stamp.a")).stdout).toMatch(/inking[^]*stamped/);
  expect(p.exists("a.stamp")).toBe(true);
});
