import { positional, roundDecimal } from "./decimal.ts";
import { goQuote } from "./go-quote.ts";
import { identical, valueKey } from "./identity.ts";
import { compareStrings, sortKeys } from "./key-order.ts";
import { compareNumbers, decimalOf, formatNumber, isInfinite, isNegative, type Num } from "./number.ts";
import type { Value } from "./value.ts";

const SIGNIFICANT_DIGITS = 10;

/**
 * The distinct elements, in the order in which the peers iterate a set: known ones, unknown ones, null. Elements that
 * hold an unknown are never taken for duplicates.
 */
export function inSetOrder(items: readonly Value[]): readonly Value[] {
  if (items.length < 2) return items;
  const known = items.filter(({ kind }) => kind !== "null" && kind !== "unknown");
  const ordered = known[0] && "depth" in known[0] ? orderContainers(known) : orderPrimitives(known);
  if (known.length === items.length) return ordered;
  const unknown = items.filter(({ kind }) => kind === "unknown");
  return ordered.concat(unknown, items.find(({ kind }) => kind === "null") ?? []);
}

function orderPrimitives(items: Value[]): Value[] {
  if (items.every((item) => item.kind === "string")) {
    const byText = new Map<string, Value>();
    for (const item of items) byText.set(item.value, item);
    return sortKeys([...byText.keys()]).map((text) => byText.get(text)!);
  }
  return items.sort(comparePrimitives).filter((item, i) => i === 0 || !identical(item, items[i - 1]!));
}

function comparePrimitives(a: Value, b: Value): number {
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value);
  return a.kind === "bool" && b.kind === "bool" ? Number(a.value) - Number(b.value) : 0;
}

function orderContainers(items: readonly Value[]): Value[] {
  const sorted = items.map((item) => ({ item, text: sortText(item) })).sort((a, b) => compareStrings(a.text, b.text));
  const seen = new Set<string>();
  const distinct = sorted.filter(({ item, text }, i) => {
    if (item.hasUnknown || (text !== sorted[i - 1]?.text && text !== sorted[i + 1]?.text)) return true;
    const key = valueKey(item);
    return !seen.has(key) && seen.add(key);
  });
  return distinct.map(({ item }) => item);
}

/** The peers order containers by the bytes of this rendering, which is why [10] comes before [9]. */
export function sortText(value: Value): string {
  let text = "";
  switch (value.kind) {
    case "unknown":
      return "?";
    case "null":
      return "~";
    case "bool":
      return value.value ? "T" : "F";
    case "string":
      return goQuote(value.value);
    case "number":
      return numberText(value.value);
    case "list":
    case "set":
    case "tuple":
      for (const item of value.items) text += `${sortText(item)};`;
      return value.kind === "tuple" ? `<${text}>` : `[${text}]`;
    case "object":
      for (const child of value.entries.values()) text += `${sortText(child)};`;
      return `<${text}>`;
    case "map":
      for (const [key, child] of value.entries) text += `${goQuote(key)}:${sortText(child)};`;
      return `{${text}}`;
  }
}

/** Go's `%.10g`. */
function numberText(n: Num): string {
  if (isInfinite(n) || (typeof n === "number" && Math.abs(n) < 10 ** SIGNIFICANT_DIGITS)) return formatNumber(n);
  const decimal = roundDecimal(decimalOf(n), SIGNIFICANT_DIGITS);
  const sign = isNegative(n) ? "-" : "";
  const power = decimal.point - 1;
  if (power >= -4 && power < SIGNIFICANT_DIGITS) return sign + positional(decimal);
  const exponent = (power < 0 ? "-" : "+") + String(Math.abs(power)).padStart(2, "0");
  return `${sign}${positional({ digits: decimal.digits, point: 1 })}e${exponent}`;
}
