import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Folder } from "./rig/folder.mjs";
import { run } from "./rig/job.mjs";
import { ROOT, terraneCommand } from "./rig/project.ts";

const program = (word) => `(function () { console.log("${word}"); })`;

async function launchedOnce() {
  const folder = new Folder({
    "cli.cjs": fs.readFileSync(path.join(ROOT, "scripts/launcher.cjs")),
    "program.js": program("one"),
  });
  const launch = (...flags) => run([process.execPath, ...flags, folder.at("cli.cjs"), "plan"]);
  expect(await launch()).toBe("one\n");
  return { folder, launch, cache: folder.at("plan.cache") };
}

test("V8 accepts the cache that the first run made", async () => {
  const { launch, cache } = await launchedOnce();
  const { ino } = fs.statSync(cache);
  expect(await launch()).toBe("one\n");
  expect(fs.statSync(cache).ino).toBe(ino);
});

test("a changed program of the same length is not served from the cache", async () => {
  const { folder, launch } = await launchedOnce();
  folder.write({ "program.js": program("two") });
  expect(await launch()).toBe("two\n");
});

test("a command that fails leaves no cache, which would lack most of its code", async () => {
  const { folder } = await launchedOnce();
  folder.write({ "program.js": "(function () { process.exit(1); })" });
  await expect(run([process.execPath, folder.at("cli.cjs"), "mistyped"])).rejects.toThrow();
  expect(folder.list(".")).toEqual(["cli.cjs", "plan.cache", "program.js"]);
});

test.each([
  ["emptied", () => ""],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["altered", (bytes) => Buffer.from(bytes.toString("latin1").replace("one", "two"), "latin1")],
])("a cache that was %s changes nothing", async (_, damage) => {
  const { launch, cache } = await launchedOnce();
  fs.writeFileSync(cache, damage(fs.readFileSync(cache)));
  expect(await launch()).toBe("one\n");
});

test("a cache that can be neither read nor replaced changes nothing, and leaves no litter", async () => {
  const { folder, launch, cache } = await launchedOnce();
  fs.rmSync(cache);
  fs.mkdirSync(cache);
  expect(await launch()).toBe("one\n");
  expect(folder.list(".")).toEqual(["cli.cjs", "plan.cache", "program.js"]);
});

test("the build leaves a cache, from which a command makes its own", async () => {
  const built = path.dirname(terraneCommand().at(-1));
  const copies = ["cli.js", "program.js", "package.json", "built.cache"];
  const folder = new Folder(Object.fromEntries(copies.map((name) => [name, fs.readFileSync(path.join(built, name))])));
  await run([process.execPath, folder.at("cli.js"), `-chdir=${new Folder().dir}`, "validate"]);
  // By itself, validating nothing compiles less than the build's apply did.
  const sizeOf = (name) => fs.statSync(folder.at(name)).size;
  expect(sizeOf("validate.cache")).toBeGreaterThan(sizeOf("built.cache"));
});
