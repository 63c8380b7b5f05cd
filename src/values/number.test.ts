import fc from "fast-check";
import { expect, test } from "vitest";
import { add, compareNumbers, divide, formatNumber, fromDouble, multiply, parseNumber, toDouble } from "./number.ts";

const RUNS = { seed: 1, numRuns: 500 };
const whole = fc.bigInt({ min: -(2n ** 200n), max: 2n ** 200n });

test.each([
  ["9007199254740993", "9007199254740993"],
  ["1e21", "1000000000000000000000"],
  ["1.50", "1.5"],
  ["+.5e-6", "0.0000005"],
  ["1p4", "16"],
  ["-0", "-0"],
])("%s is written %s", (text, expected) => {
  expect(formatNumber(parseNumber(text))).toBe(expected);
});

test.each(["", ".", "1e", "0x10", "1_000", " 1", "NaN", "1e100001"])("%j is no number", (text) => {
  expect(parseNumber(text)).toBeUndefined();
});

test("whole numbers add, multiply, divide and compare exactly", () => {
  const property = fc.property(whole, whole, (x, y) => {
    fc.pre(x !== 0n && y !== 0n);
    const [a, b] = [x, y].map((n) => parseNumber(String(n)));
    expect([add(a, b), multiply(a, b), divide(multiply(a, b), b)].map(formatNumber)).toEqual(
      [x + y, x * y, x].map(String),
    );
    expect(compareNumbers(a, b)).toBe(Math.sign(Number(x - y)));
  });
  fc.assert(property, RUNS);
});

test("a double comes back from a number, and from its digits", () => {
  const property = fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (x) => {
    expect(toDouble(fromDouble(x))).toBe(x);
    expect(toDouble(parseNumber(String(x))) === x).toBe(true);
  });
  fc.assert(property, RUNS);
});
