import fc from "fast-check";
import { expect, test } from "vitest";
import { snapshotFiles } from "../../src/config/files.ts";
import { loadModule } from "../../src/config/module.ts";
import { Values } from "../../src/values/construct.ts";
import { parseJson, stringifyJson } from "../../src/values/json.ts";
import { typeToJson, valueToJson } from "../../src/values/json-codec.ts";
import { project } from "../rig/project.ts";
import { expression, INPUTS, typedConstant } from "./generate.ts";
import { run } from "./run.ts";

const SEED = Number(process.env.SEED ?? 1);
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: SEED, numRuns });

/** Digits are compared as text. */
const shown = (value, type) => `${stringifyJson(value)} : ${stringifyJson(type)}`;
const ours = (value) => shown(valueToJson(value, value.type), typeToJson(value.type));

/** The values and types that tofu gives the outputs. */
async function applied(declarations, outputs, variables = "") {
  const blocks = outputs.map((value, i) => `output "o${i}" {\n  value = ${value}\n}\n`);
  const { tofu } = project({ "main.tf": declarations + blocks.join(""), "terraform.tfvars": variables });
  await tofu.apply();
  const results = parseJson((await tofu.ok("output -json")).stdout);
  return outputs.map((_, i) => shown(results.get(`o${i}`).get("value"), results.get(`o${i}`).get("type")));
}

test("random expressions have tofu's values and types, or fail as they do there", async () => {
  const sources = [...new Set(sample(expression, 1500))]
    .map((text) => `try([${text}], "error")`)
    // No output can hold an infinity.
    .filter((source) => run(`jsonencode(${source})`) !== undefined);
  const locals = Object.entries(INPUTS).map(([name, value]) => `  ${name} = ${value}\n`);
  const theirs = await applied(`locals {\n${locals.join("")}}\n`, sources);

  expect(theirs.filter((result) => !result.startsWith('"error"')).length).toBeGreaterThan(500);
  const differing = sources
    .map((source, i) => ({ source, ours: ours(run(source)), theirs: theirs[i] }))
    .filter((result) => result.ours !== result.theirs);
  // A known difference: the peers refuse some conditionals between a structure and a collection of no type.
  const isKnown = ({ source, theirs }) => theirs.startsWith('"error"') && source.includes(" ? ");
  expect(differing.filter((result) => !isKnown(result))).toEqual([]);
  expect(differing.length).toBeLessThanOrEqual(3);
});

test("random constants are converted to random types as tofu converts them", async () => {
  const accepted = sample(typedConstant, 1000).flatMap(({ type, value }, i) => {
    const text = `variable "v${i}" {\n  type = ${type}\n  default = ${value}\n}\n`;
    const { variables } = loadModule(snapshotFiles([{ name: "main.tf", text }]), ".", () => {});
    const { name, constraint, default: converted } = variables.get(`v${i}`);
    return constraint && converted ? { name, type, value, converted } : [];
  });
  // Not as defaults, which tofu converts twice, and then refuses some that mix empty collections with `any`.
  const theirs = await applied(
    accepted.map(({ name, type }) => `variable "${name}" {\n  type = ${type}\n}\n`).join(""),
    accepted.map(({ name }) => `[var.${name}]`),
    accepted.map(({ name, value }) => `${name} = ${value}\n`).join(""),
  );

  expect(accepted.length).toBeGreaterThan(400);
  for (const [i, { type, value, converted }] of accepted.entries()) {
    expect.soft(ours(Values.tuple([converted])), `${value} as ${type}`).toBe(theirs[i]);
  }
});
