import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { tarOf, zipOf } from "../../../test/registry/archives.ts";
import { Folder } from "../../../test/rig/folder.mjs";
import { unpack } from "./unpack.ts";

function unpacking(bytes, format) {
  const folder = new Folder({ archive: bytes, "beside/secret": "kept" });
  return { folder, done: unpack(folder.at("archive"), format, folder.at("out"), new AbortController().signal) };
}

test("files, modes and links that stay inside are kept", async () => {
  const files = {
    "a/b.tf": "x".repeat(100_000),
    "a/c": { link: "b.tf" },
    d: { link: "a" },
    e: "",
    nowhere: { link: "f" },
  };
  for (const [bytes, format] of [
    [await zipOf(files), "zip"],
    [gzipSync(tarOf(files)), "gz"],
  ]) {
    const { folder, done } = unpacking(bytes, format);
    await done;
    expect([folder.list("out"), folder.read("out/d/c")]).toEqual([["a", "d", "e"], files["a/b.tf"]]);
    expect(fs.statSync(folder.at("out/e")).mode & 0o100).toBe(format === "zip" ? 0o100 : 0);
  }
});

test("a large file in a zip comes out whole, or not at all", async () => {
  const text = Array.from({ length: 800_000 }, (_, n) => n).join();
  const bytes = await zipOf({ large: text });
  const { folder, done } = unpacking(bytes, "zip");
  await done;
  expect(folder.read("out/large") === text).toBe(true);
  bytes[bytes.length >> 1] ^= 1;
  await expect(unpacking(bytes, "zip").done).rejects.toThrow(/refused/);
});

// A tar of one file, "a", in the formats that Node cannot write.
const PACKED = {
  bz2: "QlpoOTFBWSZTWaFIJpsAAGz7gMmAAAFAAHUAAADiAB5ACAggAFRGo0ADQZBFFA9QaAH29Eoh3eiJr1aiNKxQSAg2kZgTiU0aOnoziEySeVWVqgAi+LuSKcKEhQpBNNg=",
  xz: "/Td6WFoAAATm1rRGAgAhARYAAAB0L+Wj4Cf/AFddADCAM1AYaImDAdzibiEIu6V5sullXxDgoa8ADpN+JRuS2wagk8odx+hNZKQcnKzmTB0pRGFPkq+Q5n/3Bn4Wsx2YvMz/U684s4FujjH7dxqq/dFYviYAAAAAwduC10bfasIAAXOAUAAAAIIUCDSxxGf7AgAAAAAEWVo=",
};

test.each(Object.keys(PACKED))("%s is unpacked, unless it is cut", async (format) => {
  const bytes = Buffer.from(PACKED[format], "base64");
  const { folder, done } = unpacking(bytes, format);
  await done;
  expect(folder.read("out/a")).toBe("text");
  for (const cut of [4, 40]) await expect(unpacking(bytes.subarray(0, -cut), format).done).rejects.toThrow(/refused/);
});

test.each(["zip", "tar", "gz", "bz2", "xz"])("a %s file that cannot be read is refused", async (format) => {
  const folder = new Folder();
  const done = unpack(folder.at("missing"), format, folder.at("out"), new AbortController().signal);
  await expect(done).rejects.toThrow(/ENOENT/);
});

const renamed = async (name) =>
  Buffer.from(
    (await zipOf({ ["x".repeat(name.length)]: "" })).toString("latin1").replaceAll("x".repeat(name.length), name),
    "latin1",
  );
const whole = tarOf({ "a.tf": "x".repeat(5000) });

test.each([
  ["a name that climbs out", tarOf({ "a/../../beside/secret": "changed" }), "tar"],
  ["a name that climbs out of a zip", await renamed("../beside/secret"), "zip"],
  ["backslashes that climb out", await renamed("..\\beside\\secret"), "zip"],
  ["an absolute name", await renamed("/nonexistent/a"), "zip"],
  ["a link to the outside", tarOf({ a: { link: "../beside" } }), "tar"],
  ["a link to the outside in a zip", await zipOf({ a: { link: "../beside" } }), "zip"],
  ["a link that leaves through another", tarOf({ a: { link: "." }, b: { link: "a/../beside" } }), "tar"],
  ["a file under a link", tarOf({ a: { link: "." }, b: { link: "a/../beside" }, "b/secret": "changed" }), "tar"],
  ["a link under a link", tarOf({ a: { link: "." }, b: { link: "a/../beside" }, "b/new": { link: "secret" } }), "tar"],
  ["a hard link to the outside", tarOf({ a: { hardLink: "../beside/secret" } }), "tar"],
  ["a cut tar", whole.subarray(0, 2000), "tar"],
  ["a cut gzip", gzipSync(whole).subarray(0, -10), "gz"],
  ["a cut zip", (await zipOf({ a: "text" })).subarray(0, -10), "zip"],
  ...["tar", "gz", "bz2", "xz", "zip"].map((format) => [`a page that is no ${format}`, "<html>".repeat(200), format]),
])("%s is refused", async (_, bytes, format) => {
  const { folder, done } = unpacking(bytes, format);
  await expect(done).rejects.toThrow(/^Archive refused/);
  expect([folder.list("."), folder.list("beside"), folder.read("beside/secret")]).toEqual([
    ["archive", "beside", "out"],
    ["secret"],
    "kept",
  ]);
});
