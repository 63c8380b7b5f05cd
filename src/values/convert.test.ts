import { expect, test } from "vitest";
import { run } from "../../test/expressions/run.ts";
import { showResult } from "../../test/language/notation.ts";
import { parseTypeConstraint } from "../language/type-constraint.ts";
import { parseExpression } from "../syntax/parse.ts";
import { Values } from "./construct.ts";
import { convert } from "./convert.ts";
import { sameType } from "./type-relations.ts";
import { unify } from "./unify.ts";

const typeOf = (text) => parseTypeConstraint(parseExpression({ name: "type", text })).type;

test.each([
  ['[1, "a", true]', "list(any)", '["1", "a", "true"] : list(string)'],
  ['["b", "a", "b"]', "set(string)", '["a", "b"] : set(string)'],
  ["[[], [1]]", "list(list(any))", "[[], [1]] : list(list(number))"],
  ["{ a = {}, b = { c = 1 } }", "map(map(any))", "{a = {}, b = {c = 1}} : map(map(number))"],
  ["{ a = 1, extra = 2 }", "object({ a = string })", '{a = "1"} : object({a = string})'],
  ["{}", "object({ a = optional(bool) })", "{a = null} : object({a = bool})"],
  ["[sensitive(1), 2]", "list(string)", '[sensitive("1"), "2"] : list(string)'],
  ["[sensitive(1), 2]", "set(number)", "sensitive([1, 2]) : set(number)"],
])("%s as %s is %s", (value, type, expected) => {
  expect(showResult(convert(run(value), typeOf(type)))).toBe(expected);
});

test.each([
  ['{ a = [1, "x"] }', "map(list(number))", 'at ["a"][1], a number is required, and this string does not spell one'],
  ["[{}]", "list(object({ a = bool }))", 'at [0], the attribute "a" is required'],
  ["[1, []]", "list(any)", "all elements of a list must have the same type"],
  ["[1]", "tuple([number, number])", "a tuple of length 2 is required, but this one has length 1"],
])("%s as %s is refused: %s", (value, type, explanation) => {
  expect(() => convert(run(value), typeOf(type))).toThrow(expect.objectContaining({ explanation }));
});

test("an unknown tuple that becomes a set keeps what is known of its length", () => {
  const set = convert(Values.unknown(typeOf("tuple([number, number])")), typeOf("set(string)"));
  expect(set.refinements).toMatchObject({ minLength: 1, maxLength: 2 });
});

test.each([
  ["number", "string", "string"],
  ["tuple([number])", "tuple([])", "list(number)"],
  ["set(number)", "list(string)", "list(string)"],
  ["object({ a = number })", "object({ b = string })", "map(string)"],
  ["object({ a = number })", "map(string)", "map(string)"],
])("%s and %s unify, in either order, to %s", (a, b, expected) => {
  expect(sameType(unify([a, b].map(typeOf)), typeOf(expected))).toBe(true);
  expect(sameType(unify([b, a].map(typeOf)), typeOf(expected))).toBe(true);
});

test.each([
  ["number", "bool"],
  ["string", "list(string)"],
  ["tuple([])", "object({})"],
])("%s and %s have no type in common", (a, b) => {
  expect(unify([a, b].map(typeOf))).toBeUndefined();
});
