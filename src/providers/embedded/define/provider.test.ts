import { expect, test } from "vitest";
import { drive } from "../../../../test/providers/driver.ts";
import { notes } from "../../../../test/providers/notes.ts";
import { Folder } from "../../../../test/rig/folder.mjs";
import { start } from "../../../../test/rig/job.mjs";
import { ROOT } from "../../../../test/rig/project.ts";
import { defineProvider, defineResource, UNKNOWN } from "./definition.ts";
import { definedFactory } from "./provider.ts";
import { Shapes } from "./shapes.ts";

async function configured() {
  const folder = new Folder();
  const it = await drive(definedFactory(notes));
  await it.configure({ dir: folder.dir });
  return { it, folder };
}

const thingOf = (definition) =>
  drive(definedFactory(defineProvider({ resources: { thing: defineResource(definition) } })));

const prior = { name: "a", text: "", path: "p", size: 0 };

test.each([
  ["a create", null, { name: "a" }, { value: { name: "a", text: "", path: "?", size: "?" } }],
  ["no change", prior, { name: "a" }, { value: prior, replace: [] }],
  ["an update", prior, { name: "a", text: "x" }, { value: { ...prior, text: "x", size: "?" }, replace: [] }],
  ["a replacement", prior, { name: "?" }, { value: { ...prior, name: "?", size: "?" }, replace: ["name"] }],
])("%s is planned from the attributes alone", async (_, before, config, expected) => {
  expect(await (await configured()).it.plan("notes_note", before, config)).toEqual(expected);
});

test.each([
  [{ name: "two words" }, /^name: .*must be one word/],
  [{ name: null }, /^name: .*required/],
  [{ name: "a", size: 1 }, /^size: .*set by the provider/],
])("%j is refused at its argument", async (config, message) => {
  const { it } = await configured();
  expect(await it.validate("managed", "notes_note", config)).toEqual({ errors: [expect.stringMatching(message)] });
});

test("an object is created, read, updated, imported and deleted", async () => {
  const { it, folder } = await configured();
  const { value } = await it.create("notes_note", { name: "a", text: "one", tags: ["y", "x"] });
  expect(value).toEqual({ name: "a", text: "one", tags: ["x", "y"], path: folder.at("a"), size: 3 });
  const config = { name: "a", text: "four" };
  const updated = await it.apply("notes_note", value, (await it.plan("notes_note", value, config)).value, config);
  expect(await it.read("notes_note", (await it.import("notes_note", "a")).value)).toEqual(updated);
  await it.apply("notes_note", updated.value, null, null);
  expect(await it.read("notes_note", updated.value)).toEqual({ value: null });
});

test("closing one command's provider does not interrupt another's", async () => {
  const attributes = { stopped: { shape: Shapes.bool, computed: true } };
  const thing = defineResource({ attributes, create: (_, { signal }) => ({ stopped: signal.aborted }) });
  const provider = defineProvider({ resources: { thing } });
  const [first, second] = [definedFactory(provider), definedFactory(provider)];
  const drivers = [await drive(first), await drive(second)];
  await first.close();
  const made = await Promise.all(drivers.map((it) => it.create("thing", {})));
  expect(made.map(({ value }) => value.stopped)).toEqual([true, false]);
});

test.each([
  [Shapes.string, 1],
  [Shapes.bool, "true"],
  [Shapes.number, NaN],
  [Shapes.int64, 1],
  [Shapes.list(Shapes.string), "ab"],
  [Shapes.map(Shapes.string), { a: "b" }],
  [Shapes.object({ a: Shapes.string }), { a: 1 }],
])("a created object is kept when the code gives a wrong value for it (%#)", async (shape, wrong) => {
  const attributes = { id: { shape: Shapes.string, computed: true }, wrong: { shape, computed: true } };
  const it = await thingOf({ attributes, create: () => ({ id: "made", wrong }) });
  const apply = it.provider.apply.bind(it.provider);
  let stored;
  it.provider.apply = async (...args) => (stored = await apply(...args));
  expect((await it.create("thing", {})).errors).toEqual([expect.stringMatching(/wrong "wrong" .* is required/)]);
  expect(stored.value.entries.get("id").value).toBe("made");
});

test("validate sees a partly unknown value as unknown", async () => {
  const seen = [];
  const attributes = { list: { shape: Shapes.list(Shapes.string), optional: true } };
  const it = await thingOf({ attributes, validate: ({ list }) => void seen.push(list), create: () => ({}) });
  for (const list of [["a", "?"], ["a", null], null]) await it.validate("managed", "thing", { list });
  expect(seen).toEqual([UNKNOWN, ["a", null], null]);
});

test("an earlier state is upgraded, and a later one is refused", async () => {
  const attributes = { name: { shape: Shapes.string, required: true } };
  const upgrade = ({ name }, version) => ({ name: `${name} of ${version}` });
  const it = await thingOf({ version: 2, attributes, create: () => ({}), upgrade });
  expect(await it.upgrade("thing", { name: "a", dropped: 1 }, 1)).toEqual({ value: { name: "a of 1" } });
  expect((await it.upgrade("thing", { name: "a" }, 3)).errors).toEqual([expect.stringContaining("schema version 3")]);
});

test("the types of the methods are inferred from the attributes", async () => {
  const compilerOptions = { typeRoots: [`${ROOT}/node_modules/@types`] };
  const settings = { extends: `${ROOT}/tsconfig.json`, compilerOptions, include: [`${ROOT}/test/providers/notes.ts`] };
  const { dir } = new Folder({ "tsconfig.json": JSON.stringify(settings) });
  const checker = start([process.execPath, `${ROOT}/node_modules/typescript/bin/tsc`, "-p", dir]);
  expect(await checker.done).toMatchObject({ output: "", code: 0 });
});
