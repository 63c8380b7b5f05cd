// Files as people save them, mistakes as people make them, and input past the limits.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "vitest";
import { project } from "../rig/project.ts";
import { fixture } from "./configurations.ts";

const SAVED_AS = {
  "UTF-8 with a byte order mark": (text) => Buffer.from(`\ufeff${text}`),
  "Windows PowerShell's UTF-16": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
};
const MAIN = 'variable "a" {}\nvariable "b" {}\noutput "o" { value = "${var.a} ${var.b} ${local.c} ü" }\n';
const FILES = {
  "main.tf": MAIN,
  "terraform.tfvars": 'a = "tõde"\n',
  "b.auto.tfvars.json": '{"b": "변수"}\n',
  "c.tf.json": '{"locals": {"c": "да"}}\n',
};

const TOO_MUCH = {
  "brackets 100,000 deep": `output "o" { value = ${"[".repeat(1e5)}${"]".repeat(1e5)} }\n`,
  "JSON 100,000 deep": `output "o" { value = jsondecode("${"[".repeat(1e5)}${"]".repeat(1e5)}") }\n`,
  "a count of a billion": 'resource "terraform_data" "a" { count = 1000000000 }\n',
  "a product of a trillion":
    'output "o" { value = length(setproduct(range(1000), range(1000), range(1000), range(1000))) }\n',
  "a module that calls itself": 'module "m" { source = "./" }\n',
};

for (const [form, encode] of Object.entries(SAVED_AS)) {
  test(form, async () => {
    const p = project();
    for (const [name, text] of Object.entries(FILES)) p.write({ [name]: encode(text) });
    await p.terrane.apply();
    assert.equal((await p.terrane.ok("output -raw o")).stdout, "tõde 변수 да ü");
  });
}

test("a legacy code page is refused by name, and macOS side files are skipped", async () => {
  const p = project(FILES);
  p.write({ "._a.auto.tfvars": Buffer.from([0, 5, 22, 7, 0, 2, 0, 0]) });
  await p.terrane.ok("plan");
  p.write({ "terraform.tfvars": Buffer.from('a = "tõde"\n', "latin1") });
  const { output } = await p.terrane.fails("plan -no-color");
  assert(output.includes("terraform.tfvars") && output.includes("UTF-8"), output);
});

for (const name of fs
  .readdirSync(new URL("fixtures/mistakes", import.meta.url))
  .filter((name) => name.endsWith(".tf"))) {
  test(`${name} gives one error, on its line`, async () => {
    const text = fixture(`mistakes/${name}`);
    const { diagnostics } = JSON.parse((await project({ "main.tf": text }).terrane.fails("validate -json")).stdout);
    assert.deepEqual(
      diagnostics.map((d) => d.range?.start.line),
      [Number(/\d+/.exec(text))],
    );
  });
}

for (const [name, text] of Object.entries(TOO_MUCH)) {
  test(`${name} is refused in little memory, with a located message`, async () => {
    const { terrane } = project({ "main.tf": text }, { NODE_OPTIONS: "--max-old-space-size=512" });
    const { output } = await terrane.fails("plan -no-color");
    assert(
      output.includes("main.tf") && output.length < 5000 && !/call stack|heap/i.test(output),
      output.slice(0, 500),
    );
  });
}
