import { describe, expect, test } from "vitest";
import { Folder } from "../../test/rig/folder.mjs";
import { diagnosticsOf } from "../diagnostics/diagnostic.ts";
import { parseExpression } from "../syntax/parse.ts";
import { writeValue } from "../syntax/write.ts";
import { SENSITIVE } from "../values/value.ts";
import { evaluate } from "./evaluate.ts";
import { valueScope } from "./value-scope.ts";

const parse = (text) => parseExpression({ name: "main.tf", text });

/** A scope of the values of these expressions, each of which may use those before it. */
function scopeOf(definitions = {}) {
  const values = new Map();
  const scope = valueScope(values, { dir: ".", home: undefined, impure: (_call, compute) => compute() });
  for (const [name, text] of Object.entries(definitions)) values.set(name, evaluate(parse(text), scope));
  return scope;
}

const result = (text, definitions) => writeValue(evaluate(parse(text), scopeOf(definitions)));

function errors(text, definitions) {
  try {
    evaluate(parse(text), scopeOf(definitions));
    return [];
  } catch (caught) {
    return diagnosticsOf(caught);
  }
}

describe("errors", () => {
  const underlined = ({ range }) => range.file.text.slice(range.start, range.end);

  test.each([
    ['[1 + "a", upper([]), m.b]', ['"a"', "[]", ".b"]],
    ["upper(lower(m.b.c.d))", [".b"]],
    ["[for i in range(1000) : [m.b, i + []]]", [".b", "[]"]],
    ["[for i in range(1000) : nothing]", ["nothing"]],
    ["try(nothing, 1)", ["nothing"]],
    ['"${m}-${null}"', ["m", "null"]],
    ["true ? 1 : m.b", []],
  ])("%s has one for each mistake, at %j", (text, places) => {
    expect(errors(text, { m: "{ a = 1 }" }).map(underlined)).toEqual(places);
  });

  test.each([
    ["m.nmae", '"name"'],
    ['uper("a")', '"upper"'],
  ])("%s suggests %s", (text, name) => {
    expect(errors(text, { m: "{ name = 1 }" })[0].detail).toContain(`Did you mean ${name}?`);
  });

  test("name the values involved", () => {
    expect(errors("l[m.i]", { l: "[1]", m: "{ i = 3 }" })[0].values).toEqual([
      { traversal: "l", statement: "is a tuple with 1 element" },
      { traversal: "m.i", statement: "is 3" },
    ]);
  });

  test.each([
    "{ a = 1 }[s]",
    "s + 1",
    "tonumber(s)",
    "m.c4n4rx",
    "[for k, v in m : {}[k]]",
    "{ for v in [s, s] : v => 1 }",
    "true ? m : { other = [], more = 1 }",
    "convert(m, map(number))",
    "[for v in values(m) : tonumber(v)]",
  ])("%s shows no secret", (text) => {
    const found = errors(text, { s: 'sensitive("c4n4ry")', m: 'sensitive({ c4n4ry = "c4n4ry" })' });
    expect(found).toHaveLength(1);
    expect(JSON.stringify(found)).not.toContain("c4n4ry");
  });
});

describe("a costly part of an expression", () => {
  const LARGE = { l: "[for i in range(100) : { id = i }]" };

  test.each(["l[*].id", "reverse(l)", "[for x in l : x.id]"])("%s is not computed for every instance", (text) => {
    const [expression, scope] = [parse(text), scopeOf(LARGE)];
    const first = evaluate(expression, scope);
    expect(evaluate(expression, scope)).toBe(first);
    expect(evaluate(expression, scopeOf(LARGE))).not.toBe(first);
  });

  test("follows the files that it reads", () => {
    const folder = new Folder();
    const [expression, scope] = [parse('try(jsondecode(file("a.json")), "missing")'), valueScope(new Map(), folder)];
    const results = ["[1]", "[1]", "[2]", null, "[3]"].map((content) => {
      folder.write({ "a.json": content });
      return evaluate(expression, scope);
    });
    expect(results.map(writeValue)).toEqual(["[1]", "[1]", "[2]", '"missing"', "[3]"]);
    expect(results[1]).toBe(results[0]);
  });

  test("does not take a sensitive string for the same plain one", () => {
    const expression = parse("upper(s)");
    expect(['"a"', 'sensitive("a")'].map((s) => evaluate(expression, scopeOf({ s })).marks)).toEqual([0, SENSITIVE]);
  });

  test.each([
    ["a loop's variable", "[for i in range(4) : range(i, 100 + i)[0]]", "[0, 1, 2, 3]"],
    [
      "a splat's element",
      "[for ids in [for i in range(4) : { l = slice(l, i, 99) }][*].l[*].id : ids[0]]",
      "[0, 1, 2, 3]",
    ],
    ["an impure function", "length(distinct([for i in range(4) : concat([uuid()], l)[0]]))", "4"],
    ["how far a reference leads", "[for x in [l, l, l, { a = l }] : length(try(x.a, range(70)))]", "[70, 70, 70, 100]"],
  ])("is computed again when it depends on %s", (_, text, expected) => {
    expect(result(text, LARGE)).toBe(expected);
  });

  test("fails every time that it is wrong", () => {
    expect(result("[for i in range(4) : can([for x in l : x.name])]", LARGE)).toBe("[false, false, false, false]");
  });
});
