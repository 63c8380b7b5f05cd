import { readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { errorsOf } from "../../test/config/load.ts";
import { run } from "../../test/expressions/run.ts";
import { Folder } from "../../test/rig/folder.mjs";
import { evaluate } from "../language/evaluate.ts";
import { valueScope } from "../language/value-scope.ts";
import { parseExpression } from "../syntax/parse.ts";
import { readSource } from "../syntax/text.ts";
import { writeValue } from "../syntax/write.ts";
import { attempt } from "./diagnostic.ts";
import { LIMITS } from "./limits.ts";

const nested = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);
/** Applies `step` to `x` so many times. */
const iterated = (start, step, times) => `${`[for x in `.repeat(times)}[${start}]${` : ${step}]`.repeat(times)}`;

test("the docs state every limit", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  for (const [name, limit] of Object.entries(LIMITS)) {
    expect(page, name).toContain(
      name === "fileBytes" ? `| ${limit / 2 ** 20} MiB` : `| ${limit.toLocaleString("en")} `,
    );
  }
});

test.each([
  ["brackets", nested("[", "", "]", 1e5), "Nested too deeply"],
  ["templates", nested('"${', "1", '}"', 1e5), "Nested too deeply"],
  ["directives", `"${nested("%{if true}", "", "%{endif}", 1e4)}"`, "Nested too deeply"],
  ["operators", nested("", "1", "+1", 1e5), "Nested too deeply"],
  ["signs", nested("-", "1", "", 1e5), "Nested too deeply"],
  ["conditionals", nested("true ? 1 : ", "1", "", 1e5), "Nested too deeply"],
  ["indexes", nested("", "[]", "[0 + 0]", 1e5), "Nested too deeply"],
  ["splats", nested("", "[]", "[*]", 1e5), "Nested too deeply"],
  ["a value's levels", iterated("1", "[[[[[[[[x]]]]]]]]", 100), "Value nested too deeply"],
  ["a doubling string", iterated('"ab"', '"${x}${x}"', 40), "String too long"],
  ["a doubling list", iterated("[1]", "concat(x, x)", 40), "Limit exceeded"],
  ["a doubling tree", iterated("1", "[x, x]", 40), "Value too large"],
  ["a squared number", iterated("10", "x * x", 40), "Number out of range"],
  ["loops", "[for r in [range(999)] : [for a in r : [for b in r : [for c in r : a > b]]]]", "Too many loop results"],
])("too much of %s is one located error, which try() does not hide", (_, text, summary) => {
  const errors = [];
  const scope = valueScope(new Map(), { dir: "." });
  attempt(
    (error) => errors.push(error),
    () => evaluate(parseExpression({ name: "main.tf", text: `try(${text}, 1)` }), scope),
  );
  expect(errors.map((error) => [error.summary, error.range.file.name])).toEqual([[summary, "main.tf"]]);
});

test.each([
  ["brackets", `length(${nested("[", "", "]", LIMITS.nesting - 1)})`, "1"],
  ["calls", nested("abs(", "1", ")", LIMITS.nesting), "1"],
  ["operators", nested("", "0", "+1", 1000), "1000"],
  ["conditionals", nested("false ? 0 : ", "1", "", 1000), "1"],
  [
    "loops whose results are dropped",
    "max([for a in range(3) : length([for b in range(1000) : [for c in range(1000) : b]][*][a])]...)",
    "1000",
  ],
])("%s just inside the limit are evaluated", (_, text, expected) => {
  expect(writeValue(run(text))).toBe(expected);
});

test.each([
  ["blocks", { "main.tf": nested("a {\n", "", "}\n", 1e5) }, "Nested too deeply"],
  ["JSON", { "main.tf.json": nested('{"a":', "1", "}", 1e5) }, "Nested too deeply"],
  [
    "modules",
    Object.fromEntries(
      Array.from({ length: 70 }, (_, i) => [`${"m/".repeat(i)}main.tf`, 'module "m" { source = "./m" }']),
    ),
    "Too many modules",
  ],
])("too many levels of %s are one located error", async (_, files, summary) => {
  expect(await errorsOf(files)).toMatchObject([{ summary, range: { file: {} } }]);
});

test("a file that is too large is refused by name", () => {
  const path = new Folder({ "main.tf": "" }).at("main.tf");
  truncateSync(path, LIMITS.fileBytes + 1);
  expect(() => readSource(path, "main.tf")).toThrow("main.tf is over the limit");
});
