// YAML as the peers lay it out: block style, every string quoted, and long ones folded at a space past column 80.
import { isMapping, isSequence } from "../../../values/construct.ts";
import { formatNumber } from "../../../values/number.ts";
import type { Value } from "../../../values/value.ts";
import { limitLength } from "../refusal.ts";
import { ESCAPES } from "./escapes.ts";

const WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;
const BREAK = /[\n\r\x85\u2028\u2029]/;
const NEEDS_ESCAPE = /["\\\u2028\u2029\ufeff]|[^ -~\xa0-\ufffd]/gu;
const UNFIT_FOR_BLOCK = /[^\n -~\xa0-\ufffd]|\ufeff| (?:[\n\u2028\u2029]|$)/u;
const LETTER_OF = new Map([...ESCAPES].map(([letter, character]) => [character, letter]));

/** The value must be wholly known. */
export function writeYaml(value: Value): string {
  const isPlain = value.kind === "null" || value.kind === "bool" || value.kind === "number";
  const text = isCollection(value) ? block(value, 0) : scalar(value, 2, 0);
  return isPlain ? `${text}...\n` : text;
}

/** An empty one is written as a scalar is. */
function isCollection(value: Value): boolean {
  return isSequence(value) ? value.items.length > 0 : isMapping(value) && value.entries.size > 0;
}

/** Whole lines, but for the first one's indentation. */
function block(collection: Value, indent: number): string {
  const margin = " ".repeat(indent);
  let text = "";
  const append = (entry: string) => {
    text += text === "" ? entry : margin + entry;
    limitLength(text.length);
  };
  if (isSequence(collection)) for (const item of collection.items) append(`- ${afterIndicator(item, indent + 2)}`);
  if (isMapping(collection)) for (const [key, value] of collection.entries) append(pair(key, value, indent));
  return text;
}

function afterIndicator(value: Value, indent: number): string {
  return isCollection(value) ? block(value, indent) : scalar(value, indent, indent);
}

function pair(key: string, value: Value, indent: number): string {
  if (BREAK.test(key) || Buffer.byteLength(key) > LONGEST_SIMPLE_KEY) {
    return `? ${string(key, indent + 2, indent + 2)}${" ".repeat(indent)}: ${afterIndicator(value, indent + 2)}`;
  }
  const label = `"${escaped(key)}":`;
  if (!isCollection(value)) return `${label} ${scalar(value, indent + 2, indent + label.length + 1)}`;
  const inner = isSequence(value) ? indent : indent + 2;
  return `${label}\n${" ".repeat(inner)}${block(value, inner)}`;
}

/** Starts at `column`, continues on lines at `indent`, and ends its last line. */
function scalar(value: Value, indent: number, column: number): string {
  if (value.kind === "string") return string(value.value, indent, column);
  if (value.kind === "number") return `${formatNumber(value.value)}\n`;
  if (value.kind === "bool") return `${value.value}\n`;
  return isSequence(value) ? "[]\n" : isMapping(value) ? "{}\n" : "null\n";
}

function string(text: string, indent: number, column: number): string {
  return text.includes("\n") && !UNFIT_FOR_BLOCK.test(text) ? literal(text, indent) : folded(text, indent, column);
}

function literal(text: string, indent: number): string {
  const [last = "", beforeLast = "\n"] = [text.at(-1), text.at(-2)];
  const indentHint = text[0] === " " || BREAK.test(text[0]!) ? "2" : "";
  const chomping = !BREAK.test(last) ? "-" : BREAK.test(beforeLast) ? "+" : "";
  const lines = text.replace(/[^\n\u2028\u2029]+/g, `${" ".repeat(indent)}$&`);
  return `|${indentHint}${chomping}\n${lines}${chomping === "-" ? "\n" : ""}`;
}

function folded(text: string, indent: number, column: number): string {
  const content = escaped(text);
  let lineStart = -column - 1;
  const lines = content.replace(/ +/g, (spaces, at: number) => {
    if (at - lineStart <= WIDTH || at === 0 || at === content.length - 1) return spaces;
    // A backslash keeps the other spaces from being read as indentation.
    const guard = spaces.length > 1 ? "\\" : "";
    lineStart = at + 1 - indent - guard.length;
    return `\n${" ".repeat(indent)}${guard}${spaces.slice(1)}`;
  });
  return `"${lines}"\n`;
}

function escaped(text: string): string {
  // The peers' test for a byte order mark looks at the start of the string, whichever character it is asked about.
  return text.replace(text.startsWith("\ufeff") ? /./gsu : NEEDS_ESCAPE, (character) => {
    const code = character.codePointAt(0)!;
    const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
    return `\\${LETTER_OF.get(character) ?? letter + code.toString(16).toUpperCase().padStart(width, "0")}`;
  });
}
