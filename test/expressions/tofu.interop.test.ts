import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { snapshotFiles } from "../../src/config/files.ts";
import { loadModule } from "../../src/config/module.ts";
import { Values } from "../../src/values/construct.ts";
import { parseJson, stringifyJson } from "../../src/values/json.ts";
import { typeToJson, valueToJson } from "../../src/values/json-codec.ts";
import { expression, INPUTS, typedConstant } from "./generate.ts";
import { run } from "./run.ts";

const SEED = Number(process.env.SEED ?? 1);
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: SEED, numRuns });

/** Digits are compared as text. A plan does not keep the sign of zero. */
const shown = (value, type) =>
  `${stringifyJson(value)} : ${stringifyJson(type)}`.replace(/(?<=[[,:])-0(?=[\],}])/g, "0");
const ours = (value) => shown(valueToJson(value, value.type), typeToJson(value.type));

/** The values and types that tofu gives the outputs. */
function applied(declarations, outputs, variables = "") {
  const cwd = mkdtempSync(path.join(tmpdir(), "terrane-expressions-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const blocks = outputs.map((value, i) => `output "o${i}" {\n  value = ${value}\n}\n`);
  writeFileSync(path.join(cwd, "main.tf"), declarations + blocks.join(""));
  writeFileSync(path.join(cwd, "terraform.tfvars"), variables);
  const tofu = (...args) => execFileSync("tofu", args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  tofu("apply", "-auto-approve", "-no-color");
  const results = parseJson(tofu("output", "-json"));
  return outputs.map((_, i) => shown(results.get(`o${i}`).get("value"), results.get(`o${i}`).get("type")));
}

test("random expressions have tofu's values and types, or fail as they do there", () => {
  const sources = [...new Set(sample(expression, 1500))]
    .map((text) => `try([${text}], "error")`)
    // No output can hold an infinity.
    .filter((source) => run(`jsonencode(${source})`) !== undefined);
  const locals = Object.entries(INPUTS).map(([name, value]) => `  ${name} = ${value}\n`);
  const theirs = applied(`locals {\n${locals.join("")}}\n`, sources);

  expect(theirs.filter((result) => !result.startsWith('"error"')).length).toBeGreaterThan(500);
  const differing = sources
    .map((source, i) => ({ source, ours: ours(run(source)), theirs: theirs[i] }))
    .filter((result) => result.ours !== result.theirs);
  // A known difference: the peers refuse some conditionals between a structure and a collection of no type.
  const isKnown = ({ source, theirs }) => theirs.startsWith('"error"') && source.includes(" ? ");
  expect(differing.filter((result) => !isKnown(result))).toEqual([]);
  expect(differing.length).toBeLessThanOrEqual(3);
});

test("random constants are converted to random types as tofu converts them", () => {
  const accepted = sample(typedConstant, 1000).flatMap(({ type, value }, i) => {
    const text = `variable "v${i}" {\n  type = ${type}\n  default = ${value}\n}\n`;
    const { variables } = loadModule(snapshotFiles([{ name: "main.tf", text }]), ".", () => {});
    const { name, constraint, default: converted } = variables.get(`v${i}`);
    return constraint && converted ? { name, type, value, converted } : [];
  });
  // Not as defaults, which tofu converts twice, and then refuses some that mix empty collections with `any`.
  const theirs = applied(
    accepted.map(({ name, type }) => `variable "${name}" {\n  type = ${type}\n}\n`).join(""),
    accepted.map(({ name }) => `[var.${name}]`),
    accepted.map(({ name, value }) => `${name} = ${value}\n`).join(""),
  );

  expect(accepted.length).toBeGreaterThan(400);
  for (const [i, { type, value, converted }] of accepted.entries()) {
    expect.soft(ours(Values.tuple([converted])), `${value} as ${type}`).toBe(theirs[i]);
  }
});
