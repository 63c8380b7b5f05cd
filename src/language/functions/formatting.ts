import { isSequence, isUntyped, Values } from "../../values/construct.ts";
import { safePrefix } from "../../values/refinements.ts";
import { Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { defineFunction } from "./define.ts";
import { fillFormat } from "./format-verbs.ts";
import { anyValue } from "./params.ts";
import { refuse } from "./refusal.ts";

export const format = defineFunction({
  description: "Fills a format's verbs, such as `%s`, `%05d`, `%.2f`, `%q` and `%v`, with the values in turn.",
  params: { format: Types.string },
  variadic: { values: anyValue },
  returns: Types.string,
  run({ format: text, values }) {
    if (!values.some((value) => value.hasUnknown)) return fillFormat(text, values);
    const prefix = safePrefix(text.slice(0, Math.max(text.indexOf("%"), 0)));
    return Values.unknown(Types.string, { prefix: prefix || undefined });
  },
});

export const formatlist = defineFunction({
  description: "Fills a format once for each element of the lists among the values, repeating the other values.",
  params: { format: Types.string },
  variadic: { values: anyValue },
  returns: Types.list(Types.string),
  run({ format: text, values }) {
    const count = commonLength(values);
    if (values.some(hasUnknownLength)) return Values.unknown(Types.list(Types.string));
    const items = Array.from({ length: count }, (_, index) => {
      const row = values.map((value) => (isSequence(value) ? value.items[index]! : value));
      if (row.some((value) => value.hasUnknown)) return Values.unknown(Types.string, { notNull: true });
      return Values.string(fillFormat(text, row));
    });
    return Values.list(Types.string, items);
  },
});

function hasUnknownLength(value: Value): boolean {
  if (value.kind === "set") return value.hasUnknown && value.items.length > 1;
  return value.kind === "unknown" && (isUntyped(value) || ["list", "set", "tuple"].includes(value.type.kind));
}

function commonLength(values: readonly Value[]): number {
  let common: number | undefined;
  for (const [position, value] of values.entries()) {
    if (!isSequence(value) || hasUnknownLength(value)) continue;
    common ??= value.items.length;
    if (value.items.length !== common) refuse("values", "must have as many elements as the lists before it", position);
  }
  return common ?? 1;
}
