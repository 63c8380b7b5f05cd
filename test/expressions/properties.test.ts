import fc from "fast-check";
import { expect, test } from "vitest";
import { Values } from "../../src/values/construct.ts";
import { identical } from "../../src/values/equality.ts";
import { parseJson, stringifyJson } from "../../src/values/json.ts";
import { typeFromJson, typeToJson, valueFromJson, valueToJson } from "../../src/values/json-codec.ts";
import { mark, unmarkDeep } from "../../src/values/marks.ts";
import { decodeMsgpack, encodeMsgpack } from "../../src/values/msgpack.ts";
import { mayBe } from "../../src/values/refinements.ts";
import { sameType } from "../../src/values/type-relations.ts";
import { Types } from "../../src/values/types.ts";
import { SENSITIVE } from "../../src/values/value.ts";
import { childValues } from "../../src/values/walk.ts";
import { expression, INPUTS } from "./generate.ts";
import { run } from "./run.ts";

const SAMPLE = fc
  .sample(fc.tuple(expression, fc.subarray(Object.keys(INPUTS), { minLength: 4 })), { seed: 1, numRuns: 3000 })
  .map(([text, names]) => ({
    text,
    known: run(text),
    only: (change) => (value, name) => (names.includes(name) ? change(value) : value),
  }))
  .filter(({ known }) => known !== undefined);

const asUnknown = (value) => Values.unknown(value.type);

function canBecome(early, final) {
  if (early.kind === "unknown") return mayBe(early, final);
  if (early.kind === "null") return final.kind === "null";
  if (!early.hasUnknown) return identical(early, final);
  if (early.kind !== final.kind) return false;
  if (early.kind === "set") return final.items.length <= early.items.length;
  const [before, after] = [childValues(early), childValues(final)];
  return before.length === after.length && before.every((child, i) => canBecome(child, after[i]));
}

test("most generated expressions have a value", () => {
  expect(SAMPLE.length).toBeGreaterThan(1500);
});

test("making inputs unknown never contradicts the known result", () => {
  const contradicted = SAMPLE.filter(({ text, known, only }) => {
    const early = run(text, only(asUnknown));
    return early !== undefined && !canBecome(early, known);
  });
  expect(contradicted.map(({ text }) => text)).toEqual([]);
});

test("making inputs sensitive changes only the marks of the result", () => {
  const changed = SAMPLE.filter(({ text, known, only }) => {
    const marked = run(
      text,
      only((value) => mark(value, SENSITIVE)),
    );
    return marked === undefined || !identical(unmarkDeep(marked), known);
  });
  expect(changed.map(({ text }) => text)).toEqual([]);
});

test("values and their types come back from JSON", () => {
  const throughText = (json) => parseJson(stringifyJson(json));
  for (const { text, known } of SAMPLE) {
    if (run(`jsonencode(${text})`) === undefined) continue;
    expect(sameType(typeFromJson(throughText(typeToJson(known.type))), known.type), text).toBe(true);
    const back = valueFromJson(throughText(valueToJson(known, Types.dynamic)), Types.dynamic);
    expect(identical(back, known), text).toBe(true);
  }
});

test("values come back from msgpack, with their unknown parts", () => {
  for (const { text, known, only } of SAMPLE) {
    for (const value of [known, run(text, only(asUnknown)) ?? known]) {
      expect(identical(decodeMsgpack(encodeMsgpack(value, Types.dynamic), Types.dynamic), value), text).toBe(true);
    }
  }
});
