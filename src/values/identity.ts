import { formatNumber, type Num, sameNumber, toBigInt } from "./number.ts";
import { sameType, typeKey } from "./type-relations.ts";
import type { MappingValue, SequenceValue, Value } from "./value.ts";

/** Structural identity, types included. Ignores marks and refinements, so an unknown is identical to one of its type. */
export function identical(a: Value, b: Value): boolean {
  if (a === b) return true;
  switch (a.kind) {
    case "null":
    case "unknown":
      return b.kind === a.kind && sameType(a.type, b.type);
    case "string":
    case "bool":
      return b.kind === a.kind && a.value === b.value;
    case "number":
      return b.kind === "number" && sameNumber(a.value, b.value);
    case "list":
    case "set":
    case "tuple":
      return b.kind === a.kind && identicalItems(a, b);
    case "map":
    case "object":
      return b.kind === a.kind && identicalEntries(a, b);
  }
}

function identicalItems(a: SequenceValue, b: SequenceValue): boolean {
  if (a.items.length !== b.items.length) return false;
  if (a.items.length === 0) return sameType(a.type, b.type);
  if (a.items.every((item, i) => identical(item, b.items[i]!))) return true;
  // Set order looks at only ten digits of a number inside an element, and leaves ties as they came.
  if (a.kind !== "set" || a.depth === 1 || a.parts !== b.parts || !sameType(a.type, b.type)) return false;
  return valueKey(a) === valueKey(b);
}

function identicalEntries(a: MappingValue, b: MappingValue): boolean {
  if (a.entries.size !== b.entries.size) return false;
  if (a.entries.size === 0) return sameType(a.type, b.type);
  for (const key of a.entries.keys()) {
    const right = b.entries.get(key);
    if (right === undefined || !identical(a.entries.get(key)!, right)) return false;
  }
  return true;
}

/** A string that is equal exactly for identical values. */
export function valueKey(value: Value): string {
  switch (value.kind) {
    case "null":
      return `~${typeKey(value.type)}`;
    case "unknown":
      return `?${typeKey(value.type)}`;
    case "string":
      return `${value.value.length}"${value.value}`;
    case "bool":
      return value.value ? "T" : "F";
    case "number":
      return numberKey(value.value);
    case "list":
    case "set":
    case "tuple": {
      if (value.items.length === 0) return `0${typeKey(value.type)}`;
      const keys = value.items.map(valueKey);
      return `${value.kind}[${(value.kind === "set" ? keys.sort() : keys).join()}]`;
    }
    case "map":
    case "object": {
      if (value.entries.size === 0) return `0${typeKey(value.type)}`;
      let key = `${value.kind}{`;
      value.entries.forEach((child, name) => (key += `${name.length}"${name}${valueKey(child)},`));
      return `${key}}`;
    }
  }
}

function numberKey(n: Num): string {
  return typeof n === "number" ? String(n) : (toBigInt(n)?.toString() ?? formatNumber(n));
}
