import fc from "fast-check";
import { expect, test } from "vitest";
import { ANY_KEY, overlap, PatternIndex } from "./pattern.ts";

const step = fc.record({ name: fc.constantFrom("a", "b"), key: fc.constantFrom(undefined, 0, "0", ANY_KEY) });
const pattern = fc.array(step, { minLength: 1, maxLength: 3 });

test("the index finds just the patterns that overlap", () => {
  const property = fc.property(fc.array(pattern, { minLength: 10 }), pattern, (all, wanted) => {
    const index = new PatternIndex();
    all.forEach((one, position) => index.at(one).add(position));
    const expected = all.flatMap((one, position) => (overlap(one, wanted) ? [position] : []));
    expect(index.overlapping(wanted).sort((a, b) => a - b)).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});
