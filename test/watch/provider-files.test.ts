// A provider's kept answer holds only while the files that it read or wrote are as they were.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { defineSource } from "../../src/providers/embedded/define/definition.ts";
import { Shapes } from "../../src/providers/embedded/define/shapes.ts";
import { notes } from "../providers/notes.ts";
import { factsOf, NOTES, watched } from "./rig.ts";

const HEAD = `${NOTES}provider "notes" { dir = path.cwd }\n`;
const text = (more) => ({ shape: Shapes.string, ...more });
const outputOf = ({ plan }) => plan.outputs[0].after.value;
const isQuiet = async (watch) => (await Promise.race([watch.changed(), sleep(300, "quiet")])) === "quiet";

const withSource = (read) => {
  const attributes = { name: text({ required: true }), file: text({ required: true }), text: text({ computed: true }) };
  return { ...notes, dataSources: { notes_file: defineSource({ attributes, read }) } };
};
const source = (label, name) => `data "notes_file" "${label}" {\n name = "${name}"\n file = "\${path.cwd}/made"\n}\n`;

/** As `archive_file` does, it writes a file whenever it is read. */
const writer = withSource(({ name, file }) => (fs.writeFileSync(file, name), { text: name }));
const written = (name, more = "") => ({
  "main.tf": `${HEAD}${source("a", name)}output "o" { value = file(data.notes_file.a.file) }\n${more}`,
});

test("an undone edit writes the provider's file again", async () => {
  const { p, watch, after } = watched(written("A"), {}, writer);
  expect(outputOf(await watch.plan())).toBe("A");
  p.write(written("B", "locals { broken = tonumber(data.notes_file.a.text) }"));
  expect([(await after("files")).plan.errored, p.read("made")]).toEqual([true, "B"]);
  p.write(written("A"));
  expect(outputOf(await after("files"))).toBe("A");
});

test("a provider's file that is removed is written again, and an edit elsewhere leaves it alone", async () => {
  const { p, watch, after, reads } = watched(written("A"), {}, writer);
  await watch.plan();
  p.write({ made: null });
  expect(outputOf(await after("files"))).toBe("A");
  reads.length = 0;
  p.write({ "more.tf": "locals { a = 1 }" });
  await after("files");
  expect(reads).toEqual([]);
});

test("a provider's file that the plan reads does not set off another plan", async () => {
  const { watch } = watched(written("A"), {}, writer);
  await watch.plan();
  expect(await isQuiet(watch)).toBe(true);
});

test("another run that writes the same bytes again is no reason to read", async () => {
  const { watch, fresh, reads } = watched(written("A"), {}, writer);
  await watch.plan();
  await fresh();
  reads.length = 0;
  expect([outputOf(await watch.plan()), reads]).toEqual(["A", []]);
});

test("two sources that write one file do not keep the watch busy", async () => {
  const { watch } = watched({ "main.tf": HEAD + source("a", "A") + source("b", "B") }, {}, writer);
  await watch.plan();
  await watch.plan();
  expect(await isQuiet(watch)).toBe(true);
});

test("a file that is saved while the provider reads it is read again", async () => {
  let isSaved = false;
  const reader = withSource(({ file }) => {
    const found = fs.readFileSync(file, "utf8");
    if (!isSaved) fs.writeFileSync(file, "saved");
    isSaved = true;
    return { text: found };
  });
  const main = `${HEAD}${source("a", "A")}output "o" { value = data.notes_file.a.text }`;
  const { p, watch, after } = watched({ "main.tf": main, made: "old" }, {}, reader);
  expect(outputOf(await watch.plan())).toBe("saved");
  p.write({ made: "later" });
  expect(outputOf(await after("files"))).toBe("later");
});

test("an object that is a file is read again on request, as any other is", async () => {
  const main = 'resource "local_file" "a" {\n filename = "out.txt"\n content = "x"\n}';
  const { p, watch, after, apply, fresh } = watched({ "main.tf": main });
  await apply();
  await watch.plan();
  p.write({ "out.txt": "edited" });
  expect((await watch.plan()).plan.applyable).toBe(false);
  watch.readAgain();
  const made = await after("request");
  expect([made.plan.applyable, factsOf(made)]).toEqual([true, factsOf(await fresh())]);
});
