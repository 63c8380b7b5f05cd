// What the recorded cases cannot hold: keys, real files, secrets in errors, and sizes.
import { constants, generateKeyPairSync, publicEncrypt } from "node:crypto";
import { symlinkSync, truncateSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { compareSync } from "bcryptjs";
import fc from "fast-check";
import ssh2 from "ssh2";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/diagnostics/limits.ts";
import { gzip } from "../../src/language/functions/gzip/gzip.ts";
import { LimitError } from "../../src/values/limit.ts";
import { Folder } from "../rig/folder.mjs";
import { evaluateText } from "./evaluate.ts";

const valueOf = (text, variables, dir) => evaluateText(text, { variables, dir }).value;

describe("rsadecrypt", () => {
  const newKey = () => generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey;
  const encrypted = (key) =>
    publicEncrypt({ key, padding: constants.RSA_PKCS1_PADDING }, Buffer.from("é!")).toString("base64");
  const decrypt = (text, key) => valueOf("rsadecrypt(text, key)", { text, key });

  test.each(["pkcs1", "pkcs8"])("takes a key in %s", (type) => {
    const key = newKey();
    expect(decrypt(encrypted(key), key.export({ type, format: "pem" }))).toBe("é!");
  });

  test("takes a key in OpenSSH's form", () => {
    const key = ssh2.utils.generateKeyPairSync("rsa", { bits: 1024 }).private;
    expect(decrypt(encrypted(ssh2.utils.parseKey(key).getPublicPEM()), key)).toBe("é!");
  });

  test("refuses the wrong key", () => {
    expect(() => decrypt(encrypted(newKey()), newKey().export({ type: "pkcs1", format: "pem" }))).toThrow("this key");
  });
});

test("a bcrypt hash verifies", () => {
  expect(compareSync("pässword", valueOf('bcrypt("pässword", 4)'))).toBe(true);
});

test("zlib reads back any gzip of ours", () => {
  const bytes = fc.tuple(fc.uint8Array({ maxLength: 3000, size: "max" }), fc.integer({ min: 1, max: 40 }));
  const check = ([part, times]) => {
    const input = Buffer.concat(Array(times).fill(part));
    return gunzipSync(gzip(input)).equals(input);
  };
  fc.assert(fc.property(bytes, check), { seed: 1, numRuns: 20 });
});

describe("a file as people save it", () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const savers = {
    "with a byte order mark": (text) => `\ufeff${text}`,
    "as UTF-16LE": utf16,
    "as UTF-16BE": (text) => utf16(text).swap16(),
  };
  const yaml = "# é\na:\n  - 'x\n    y'\n  - |\n    z\n";
  const read = (content, expression) => valueOf(expression, {}, new Folder({ f: content }).dir);

  test.each(Object.entries({ ...savers, "with CRLF": (text) => text.replaceAll("\n", "\r\n") }))(
    "YAML %s",
    (_, save) => {
      expect(read(save(yaml), 'jsonencode(yamldecode(file("f")))')).toBe('{"a":["x y","z\\n"]}');
    },
  );

  test.each(Object.entries(savers))("a template %s", (_, save) => {
    expect(read(save("é${a}"), 'templatefile("f", { a = 1 })')).toBe("é1");
  });

  test.each(['file("f")', 'templatefile("f", {})'])("in another encoding is refused by %s", (expression) => {
    expect(() => read(Buffer.from("café", "latin1"), expression)).toThrow("UTF-8");
  });
});

test("fileset does not follow a link back into a folder that it is inside", () => {
  const folder = new Folder({ "a/f": "" });
  for (const name of ["a/up", "a/again"]) symlinkSync("..", folder.at(name));
  expect(valueOf('join(",", fileset(".", "**"))', {}, folder.dir)).toBe("a/f");
});

test.each([
  "file(secret)",
  "templatefile(secret, {})",
  'templatestring(sensitive("$${hunter2}"), {})',
  'templatestring("$${{}[a]}", { a = secret })',
  'format("%d", secret)',
  "jsondecode(secret)",
  'yamldecode("*${secret}")',
  'csvdecode("${secret},${secret}")',
  "base64decode(secret)",
  'textencodebase64("a", secret)',
  'regex("(${secret}", "")',
])("the error of %s does not show the secret", (call) => {
  const { diagnostics } = thrownBy(`[for secret in [sensitive("hunter2")] : ${call}]`);
  expect(JSON.stringify(diagnostics.map((found) => ({ ...found, range: undefined })))).not.toContain("hunter2");
});

test("a mistake in a template is reported at the call, with its place in the template", () => {
  const { diagnostics } = thrownBy('[templatefile("t", { name = 1 })]', new Folder({ t: "Dear\n  ${nmae}" }));
  expect(diagnostics).toMatchObject([{ range: { file: { name: "test" }, start: 1 } }]);
  expect(diagnostics[0].detail).toMatch(/^In t, at line 2, column 5: .*Did you mean "name"/);
});

function thrownBy(text, options) {
  try {
    evaluateText(text, options);
  } catch (caught) {
    return caught;
  }
  return expect.unreachable();
}

describe("a call past a limit is refused, even inside try()", () => {
  const laughs = Array.from({ length: 40 }, (_, i) => `- &a${i + 1} [*a${i}, *a${i}]\n`).join("");
  test.each([
    ["yamldecode(text)", () => `- &a0 x\n${laughs}`],
    ["yamldecode(text)", () => "[".repeat(100_000)],
    ["yamldecode(text)", () => "- ".repeat(100_000)],
    ["base64gunzip(text)", () => gzipSync(Buffer.alloc(LIMITS.stringLength + 1), { level: 1 }).toString("base64")],
    ["format(text, 1)", () => "%999999999999d"],
    ["format(text, 1)", () => "%.999999999999f"],
    ['fileset(".", text)', () => "{a,b}".repeat(40)],
    ["file(text)", () => "large"],
  ])("%s, case %#", (call, text) => {
    const folder = new Folder({ large: "" });
    truncateSync(folder.at("large"), LIMITS.fileBytes + 1);
    expect(thrownBy(`try(${call}, 0)`, { dir: folder.dir, variables: { text: text() } })).toBeInstanceOf(LimitError);
  });
});
