import fs from "node:fs";
import { expect, test } from "vitest";
import { serializeState } from "./file.ts";
import { parseStateBytes } from "./seal.ts";

// OpenTofu lists the results of checks in a random order. Here they are sorted, as we write them.
const WRITTEN = fs.readFileSync(new URL("fixtures/from-opentofu.json", import.meta.url), "utf8");
const parse = (text) => parseStateBytes(Buffer.from(text), "the file");

test("a state that OpenTofu wrote is written back byte for byte", () => {
  expect(serializeState(parse(WRITTEN)).trim()).toBe(WRITTEN.trim());
});

test.each([
  ["a byte order mark", Buffer.from(`\ufeff${WRITTEN}`)],
  ["UTF-16, as PowerShell redirects it", Buffer.from(`\ufeff${WRITTEN}`, "utf16le")],
  ["Windows line ends and padding", Buffer.from(`${WRITTEN.replaceAll('],"', '],\r\n"')}   `)],
])("%s makes no difference", (_, bytes) => {
  expect(serializeState(parse(bytes))).toBe(serializeState(parse(WRITTEN)));
});

test.each([
  ["a newer format", WRITTEN.replace('"version":4', '"version":5'), /format 5/],
  ["a cut file", WRITTEN.slice(0, 300), /not valid JSON/],
  ["other JSON", "{}", /no "version"/],
  ["an instance twice", WRITTEN.replace('"index_key":1', '"index_key":0'), /terraform_data.a\[0\] twice/],
  ["an unknown status", WRITTEN.replace('"tainted"', '"odd"'), /"status"/],
])("%s is refused", (_, text, reason) => {
  expect(() => parse(text)).toThrow(reason);
});

test("format 3 keeps its flat attributes, for the provider to upgrade", () => {
  const resources = { "aws_instance.web.1": { provider: "provider.aws", primary: { id: "i-1", tainted: true } } };
  const state = parse(JSON.stringify({ version: 3, serial: 7, modules: [{ path: ["root", "app"], resources }] }));
  expect(state.serial).toBe(7);
  expect(state.objects.get("module.app.aws_instance.web[1]")).toMatchObject({
    tainted: true,
    flatAttributes: new Map([["id", "i-1"]]),
  });
});
