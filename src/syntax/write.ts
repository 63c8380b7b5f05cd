import { formatNumber } from "../values/number.ts";
import type { Value } from "../values/value.ts";
import { layOut } from "./format/layout.ts";
import { isIdentifier } from "./identifier.ts";
import { scanCode } from "./native/scanner.ts";
import { wholeFile } from "./native/source.ts";

const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|(?! )[\p{C}\p{Z}]/gu;

const ESCAPES: ReadonlyMap<string, string> = new Map([
  ["\n", "\\n"],
  ["\r", "\\r"],
  ["\t", "\\t"],
  ['"', '\\"'],
  ["\\", "\\\\"],
  ["$", "$$"],
  ["%", "%%"],
]);

/** A string literal that reads back as `text`, with whatever does not print escaped. */
export function quoteString(text: string): string {
  return `"${text.replace(NEEDS_ESCAPE, (character) => ESCAPES.get(character) ?? unicodeEscape(character))}"`;
}

function unicodeEscape(character: string): string {
  const digits = character.codePointAt(0)!.toString(16);
  return digits.length > 4 ? `\\U${digits.padStart(8, "0")}` : `\\u${digits.padStart(4, "0")}`;
}

/** A wholly known value as source text, laid out as `fmt` would. Marks are ignored. */
export function writeValue(value: Value): string {
  return laidOut(sourceOf(value));
}

/** A line of `name = value` for each entry, as in a variables file. */
export function writeArguments(entries: ReadonlyMap<string, Value>): string {
  return laidOut(linesOf(entries));
}

function sourceOf(value: Value): string {
  switch (value.kind) {
    case "unknown":
      throw new Error("An unknown value has no source text.");
    case "null":
      return "null";
    case "bool":
      return String(value.value);
    case "number":
      return formatNumber(value.value);
    case "string":
      return quoteString(value.value);
    case "list":
    case "set":
    case "tuple":
      return `[${value.items.map(sourceOf).join(", ")}]`;
    case "map":
    case "object":
      // As the first key, a bare "for" would begin a for expression.
      return value.entries.size === 0 ? "{}" : `{\n${linesOf(value.entries).replace(/^for /, '"for" ')}}`;
  }
}

function linesOf(entries: ReadonlyMap<string, Value>): string {
  let lines = "";
  for (const [name, value] of entries)
    lines += `${isIdentifier(name) ? name : quoteString(name)} = ${sourceOf(value)}\n`;
  return lines;
}

function laidOut(text: string): string {
  const file = { name: "<generated>", text };
  return layOut(file, scanCode(wholeFile(file)));
}
