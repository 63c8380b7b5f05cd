// Writes values and types as the case files do.
import { formatNumber, isInfinite } from "../../src/values/number.ts";
import type { Type } from "../../src/values/types.ts";
import { SENSITIVE, type Value } from "../../src/values/value.ts";

/** A value that is partly unknown is written without its type. */
export function showResult(value: Value): string {
  return value.hasUnknown ? showValue(value) : `${showValue(value)} : ${showType(value.type)}`;
}

function showValue(value: Value, insideSensitive = false): string {
  if (value.marks & SENSITIVE && !insideSensitive) return `sensitive(${showValue(value, true)})`;
  const showPart = (part: Value) => showValue(part, insideSensitive);
  switch (value.kind) {
    case "null":
    case "unknown":
      return value.kind;
    case "string":
      return showString(value.value);
    case "number":
      // The cases were recorded from plans, which do not keep the sign of zero.
      return isInfinite(value.value) ? "infinity" : formatNumber(value.value === 0 ? 0 : value.value);
    case "bool":
      return String(value.value);
    case "map":
    case "object":
      return showAttributes(value.entries, showPart);
    default:
      return `[${value.items.map(showPart).join(", ")}]`;
  }
}

function showType(type: Type): string {
  if ("element" in type) return `${type.kind}(${showType(type.element)})`;
  if (type.kind === "tuple") return `tuple([${type.elements.map(showType).join(", ")}])`;
  return type.kind === "object" ? `object(${showAttributes(type.attributes, showType)})` : type.kind;
}

function showAttributes<T>(attributes: ReadonlyMap<string, T>, show: (part: T) => string): string {
  const showName = (name: string) => (/^[A-Za-z_]\w*$/.test(name) ? name : showString(name));
  const names = [...attributes.keys()].sort();
  return `{${names.map((name) => `${showName(name)} = ${show(attributes.get(name)!)}`).join(", ")}}`;
}

// Fixed ranges rather than Unicode properties, so that the text is the same on every version of Node.
const HARD_TO_SEE =
  // oxlint-disable-next-line no-misleading-character-class
  /[\u007f-\u00a0\u00ad\u0300-\u036f\u1100-\u11ff\u2000-\u200f\u2028-\u202f\u20d0-\u20ff\u3000\ue000-\uf8ff\ufe00-\ufe0f\ufeff\ufff0-\uffff]/g;

function showString(text: string): string {
  return JSON.stringify(text).replace(HARD_TO_SEE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
