import { columnsOf } from "../diagnostics/position.ts";
import { formatNumber } from "../values/number.ts";
import type { Value } from "../values/value.ts";
import { isIdentifier } from "./identifier.ts";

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
export function writeValue(value: Value, indent = ""): string {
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
      return writeSequence(value.items, indent);
    case "map":
    case "object":
      return value.entries.size === 0 ? "{}" : `{\n${writeArguments(value.entries, `${indent}  `)}${indent}}`;
  }
}

function writeSequence(items: readonly Value[], indent: string): string {
  // A line such as "}, {" closes as much as it opens, so `fmt` indents it like the lines around it.
  const written = items.map((item) => writeValue(item, indent));
  const lastSpanning = written.findLastIndex((text) => text.includes("\n"));
  const shifted = written.map((text, index) => (index < lastSpanning ? text.replace(/\n(?=.*$)/, "\n  ") : text));
  return `[${shifted.join(", ")}]`;
}

/** A line of `name = value` for each entry. The equals signs of neighbouring one-line values are aligned. */
export function writeArguments(entries: ReadonlyMap<string, Value>, indent = ""): string {
  let lines = "";
  let run: { key: string; text: string }[] = [];
  const endRun = () => {
    const width = run.reduce((widest, { key }) => Math.max(widest, columnsOf(key)), 0);
    for (const { key, text } of run) lines += `${indent}${key}${" ".repeat(width - columnsOf(key))} = ${text}\n`;
    run = [];
  };
  for (const [name, value] of entries) {
    // As an object's first key, a bare "for" would begin a for expression.
    const needsQuotes = !isIdentifier(name) || (name === "for" && indent !== "" && lines === "" && run.length === 0);
    const text = writeValue(value, indent);
    const spansLines = text.includes("\n");
    if (spansLines) endRun();
    run.push({ key: needsQuotes ? quoteString(name) : name, text });
    if (spansLines) endRun();
  }
  endRun();
  return lines;
}
