import { DiagnosticError } from "../../diagnostics/diagnostic.ts";
import { isMapping, isSequence } from "../../values/construct.ts";
import { ConversionError } from "../../values/convert.ts";
import { identical } from "../../values/equality.ts";
import { JsonSyntaxError, parseJson } from "../../values/json.ts";
import { impliedValue } from "../../values/json-codec.ts";
import { type Type, Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { alignSequences } from "./align.ts";
import type { Diff, DiffAction } from "./model.ts";
import {
  diffOf,
  elementsOf,
  isChanged,
  isEmpty,
  keysOf,
  memberOf,
  type Pair,
  sensitiveDiff,
  unknownDiff,
  withoutNulls,
} from "./pair.ts";

/** Compares values of a declared type. Where that is `any`, every mapping reads as an object and sequence as a list. */
export function compareValues(pair: Pair, type: Type): Diff {
  const hidden = sensitiveDiff(pair) ?? unknownDiff(pair, (old) => compareValues(old, type));
  if (hidden) return hidden;
  const before = familyOf(pair.before);
  const after = familyOf(pair.after);
  if (before && after && before !== after) return swap(pair, type);
  if ((before ?? after) === "sequence") return compareSequences(withoutNulls(pair), type);
  if ((before ?? after) === "mapping") return compareMappings(withoutNulls(pair), type);
  return comparePrimitives(pair, type);
}

function familyOf(value: Value | undefined) {
  if (value === undefined || value.kind === "null") return undefined;
  if (isSequence(value)) return "sequence";
  return isMapping(value) ? "mapping" : value.kind;
}

function swap(pair: Pair, type: Type): Diff {
  const before = compareValues({ before: pair.before, after: undefined }, type);
  const after = compareValues({ before: undefined, after: pair.after }, type);
  return diffOf(pair, true, { kind: "swap", before, after });
}

function compareSequences(pair: Pair, type: Type): Diff {
  const kind = type.kind === "set" ? "set" : "list";
  const items =
    type.kind === "tuple"
      ? elementsOf(pair, "by-index").map((item, index) => compareValues(item, type.elements[index] ?? Types.dynamic))
      : elementsOf(pair, kind === "set" ? "as-set" : "as-sequence").map((item) => compareValues(item, elementOf(type)));
  return diffOf(pair, items.some(isChanged), { kind, items, nested: false });
}

function compareMappings(pair: Pair, type: Type): Diff {
  const entries = new Map<string, Diff>();
  for (const key of keysOf(pair)) {
    const member = memberOf(pair, key);
    if (type.kind !== "object") entries.set(key, compareValues(member, elementOf(type)));
    else if (!isEmpty(withoutNulls(member))) {
      entries.set(key, compareValues(withoutNulls(member), type.attributes.get(key) ?? Types.dynamic));
    }
  }
  const kind = type.kind === "map" ? "map" : "object";
  return diffOf(pair, [...entries.values()].some(isChanged), { kind, entries, nested: false });
}

function elementOf(type: Type): Type {
  return "element" in type ? type.element : Types.dynamic;
}

function comparePrimitives(pair: Pair, type: Type): Diff {
  const { before, after } = pair;
  const changed = !before || !after || !(before.kind === "null" ? after.kind === "null" : identical(before, after));
  const oldText = before?.kind === "string" ? before.value : undefined;
  const newText = after?.kind === "string" ? after.value : undefined;
  const oldJson = jsonIn(oldText);
  const newJson = jsonIn(newText);
  if (oldJson || newJson) {
    if ((before && !oldJson) || (after && !newJson)) return swap(pair, type);
    const inner = compareValues({ before: oldJson, after: newJson }, Types.dynamic);
    return diffOf(pair, changed, { kind: "json", inner });
  }
  if (oldText?.includes("\n") || newText?.includes("\n")) {
    if (before?.kind === "null" || after?.kind === "null") return swap(pair, type);
    return diffOf(pair, changed, { kind: "lines", lines: compareLines(oldText, newText) });
  }
  return diffOf(pair, changed, { kind: "primitive", before, after });
}

/** The array or object that a string spells in JSON, if it does. */
function jsonIn(text: string | undefined): Value | undefined {
  if (!text?.startsWith("{") && !text?.startsWith("[")) return undefined;
  try {
    return impliedValue(parseJson(text));
  } catch (caught) {
    if ([JsonSyntaxError, ConversionError, DiagnosticError].some((refusal) => caught instanceof refusal))
      return undefined;
    throw caught;
  }
}

function compareLines(oldText: string | undefined, newText: string | undefined) {
  const linesOf = (text: string | undefined) => text?.trim().split("\n") ?? [];
  const [before, after] = [linesOf(oldText), linesOf(newText)];
  // A text that comes or goes whole is marked once, not on every line.
  const whole = oldText === undefined || newText === undefined;
  return alignSequences(before, after).map(([from, to]): { action: DiffAction; text: string } => {
    if (from === undefined) return { action: whole ? "no-op" : "create", text: after[to!]! };
    return { action: whole || to !== undefined ? "no-op" : "delete", text: before[from]! };
  });
}
