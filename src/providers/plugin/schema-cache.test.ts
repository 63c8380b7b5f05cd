import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../../../test/rig/folder.mjs";
import { readCachedSchema, writeCachedSchema } from "./schema-cache.ts";

const schema = { protocol: 5, schemas: Buffer.alloc(300_000, "s"), identities: Buffer.from("i") };
const env = { PREVIEW: "true", TOKEN: "hush" };

async function filled() {
  const folder = new Folder();
  const cache = { dir: folder.dir, key: "h1:a/b" };
  await writeCachedSchema(cache, env, schema);
  return { folder, cache, name: folder.list(".")[0] };
}

test("a schema is read back, also when a secret or an input variable has changed, and no secret is kept", async () => {
  const { cache, folder, name } = await filled();
  const read = await readCachedSchema(cache, { ...env, TOKEN: "other", TF_VAR_a: "1" });
  expect([read.protocol, schema.schemas.equals(read.schemas), schema.identities.equals(read.identities)]).toEqual([
    5,
    true,
    true,
  ]);
  expect(folder.read(name)).not.toContain("hush");
});

test.each([
  ["another package with the same file name", { key: "h1:a+b" }, env],
  ["a changed switch", {}, { ...env, PREVIEW: "false" }],
  ["a variable that is newly set", {}, { ...env, REGION: "x" }],
])("it is not used for %s", async (_, other, otherEnv) => {
  const { cache } = await filled();
  expect(await readCachedSchema({ ...cache, ...other }, otherEnv)).toBeUndefined();
});

test.each([
  ["empty", (file) => file.subarray(0, 0)],
  ["cut short", (file) => file.subarray(0, -1)],
  ["zeroed", (file) => file.fill(0)],
  ["changed in one byte", (file) => file.fill("t", 1000, 1001)],
])("a file that is %s is not used", async (_, damage) => {
  const { cache, folder, name } = await filled();
  folder.write({ [name]: damage(readFileSync(folder.at(name))) });
  expect(await readCachedSchema(cache, env)).toBeUndefined();
});

test("a folder that cannot be written is no error", async () => {
  const cache = { dir: new Folder({ file: "" }).at("file/cache"), key: "k" };
  await writeCachedSchema(cache, env, schema);
  expect(await readCachedSchema(cache, env)).toBeUndefined();
});

test("a small schema is not kept", async () => {
  const folder = new Folder();
  await writeCachedSchema({ dir: folder.dir, key: "k" }, env, { ...schema, schemas: Buffer.from("s") });
  expect(folder.list(".")).toEqual([]);
});
