import fc from "fast-check";
import { expect, test } from "vitest";
import { JsonSyntaxError, parseJson, sameJson, stringifyJson } from "./json.ts";

test("agrees with JavaScript's own parser on what a text means", () => {
  const property = fc.property(fc.json(), (text) => {
    expect(JSON.parse(stringifyJson(parseJson(text)))).toEqual(JSON.parse(text));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  "[9007199254740993,0.10000000000000000001,1e400]",
  '{"__proto__":1,"2":2,"1":3}',
  '"\\u003c\\u0026\\u003e\\u2028é"',
])("%s keeps its digits, order and escapes", (text) => {
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test.each(["", "[1,]", "{a:1}", "01", '"\\x"', '"a\nb"', "1 2", "[".repeat(1e5)])("refuses bad text %#", (text) => {
  expect(() => parseJson(text)).toThrow(JsonSyntaxError);
});

test("sameness ignores the order of members and the spelling of numbers", () => {
  expect(sameJson(parseJson('{"a":1.0,"b":[1e2]}'), parseJson('{"b":[100],"a":1}'))).toBe(true);
  expect(sameJson(parseJson("9007199254740993"), parseJson("9007199254740992"))).toBe(false);
});
