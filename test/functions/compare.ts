// Puts the same expressions to Terrane and to tofu.
import { expect } from "vitest";
import { project } from "../rig/project.ts";
import { evaluateText } from "./evaluate.ts";

export { quoteString as quoted } from "../../src/syntax/write.ts";

/** Each expression must give the same JSON in both, or fail in both. At least `leastValid` of them must not fail. */
export async function expectSameAsTofu(samples, leastValid, folder = project()) {
  const expressions = [...new Set(samples)];
  const guarded = expressions.map((text) => `try(jsonencode(${text}), "error")`);
  folder.write({ "main.tf": `locals {\n  all = [\n${guarded.join(",\n")}\n]\n}\n` });
  const { stdout } = await folder.tofu.ok("console", {}, "base64encode(jsonencode(local.all))");
  const theirs = JSON.parse(Buffer.from(JSON.parse(stdout), "base64").toString());
  const differing = expressions
    .map((text, i) => ({ text, ours: evaluateText(guarded[i], folder).value, theirs: theirs[i] }))
    .filter((result) => result.ours !== result.theirs)
    .sort((a, b) => a.text.length - b.text.length);
  expect(differing.slice(0, 12), `${differing.length} differ`).toEqual([]);
  const failing = new Set(expressions.filter((_, i) => theirs[i] === "error"));
  expect(samples.filter((text) => !failing.has(text)).length).toBeGreaterThanOrEqual(leastValid);
}
