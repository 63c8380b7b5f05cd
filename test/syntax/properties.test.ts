import fc from "fast-check";
import { expect, test } from "vitest";
import { damaged, jsonFile, nativeFile } from "./generate.ts";
import { checkText } from "./invariants.ts";

const RUNS = { seed: 1, numRuns: 500 };

test("every generated file parses, and formatting it is idempotent and keeps its meaning", () => {
  fc.assert(
    fc.property(nativeFile, (text) => void expect(checkText(text)).toBe(true)),
    RUNS,
  );
});

test.each([
  ["native", nativeFile],
  ["JSON", jsonFile],
])("a damaged %s file gives located errors, never a crash", (_, original) => {
  fc.assert(
    fc.property(damaged(original), (text) => void checkText(text)),
    RUNS,
  );
});
