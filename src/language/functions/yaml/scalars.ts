// The text of scalars in their three styles. Each function starts at the scalar's first character.
import type { Cursor } from "./cursor.ts";
import { ESCAPES } from "./escapes.ts";

export const BLANKS = /[ \t]*/y;
export const COMMENT = /#.*/y;
const REST_OF_LINE = /.*/y;
const WORD = /.*?(?=:?(?:[ \t\n\u2028\u2029]|$))/y;
const WORD_IN_FLOW = /.*?(?=:?(?:[ \t\n\u2028\u2029]|$)|[,?[\]{}])/y;
const IN_SINGLE_QUOTES = /[^' \t\n\u2028\u2029]*/y;
const IN_DOUBLE_QUOTES = /[^"\\ \t\n\u2028\u2029]*/y;
const CODE_ESCAPE = /x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;
const BLOCK_HEADER = /[|>](?:[+-][1-9]?|[1-9][+-]?)?/y;

export const TAB_PROBLEM = "a tab is used for indentation. Use spaces";

/** Lines that continue it must be indented by `leastIndent`, unless it is inside brackets. */
export function plainScalar(cursor: Cursor, leastIndent: number, inFlow: boolean) {
  let text = "";
  let gap = "";
  let endsLine = false;
  while (!cursor.atDocumentMarker() && cursor.peek() !== "#") {
    const word = cursor.take(inFlow ? WORD_IN_FLOW : WORD);
    if (word === "") break;
    text += gap + word;
    const { lineStart } = cursor;
    gap = foldedSpace(cursor, leastIndent);
    endsLine = cursor.lineStart !== lineStart;
    if (gap === "" || (!inFlow && cursor.column < leastIndent)) break;
  }
  return { text, endsLine };
}

/** Moves past white space. One line break reads as a space, and of several the first is dropped. */
function foldedSpace(cursor: Cursor, leastIndent: number): string {
  const blanks = cursor.take(BLANKS);
  const first = cursor.takeBreak();
  if (first === "") return blanks;
  const others = emptyLines(cursor, leastIndent);
  return first === "\n" ? others || " " : first + others;
}

function emptyLines(cursor: Cursor, leastIndent: number): string {
  for (let breaks = ""; ; ) {
    const tab = cursor.take(BLANKS).indexOf("\t");
    if (tab >= 0 && tab < leastIndent) cursor.reject(TAB_PROBLEM, cursor.lineStart + tab);
    const next = cursor.takeBreak();
    if (next === "") return breaks;
    breaks += next;
  }
}

export function quotedScalar(cursor: Cursor): string {
  const start = cursor.at++;
  const quote = cursor.text[start];
  for (let text = ""; ; ) {
    if (cursor.peek() === "" || cursor.atDocumentMarker()) cursor.reject("a quote is never closed", start);
    text += cursor.take(quote === "'" ? IN_SINGLE_QUOTES : IN_DOUBLE_QUOTES);
    if (cursor.peek() === "\\") {
      text += escape(cursor);
    } else if (cursor.peek() !== quote) {
      text += foldedSpace(cursor, 0);
    } else {
      cursor.at++;
      if (quote === '"' || cursor.peek() !== "'") return text;
      text += cursor.text[cursor.at++];
    }
  }
}

function escape(cursor: Cursor): string {
  cursor.at++;
  if (cursor.takeBreak()) return emptyLines(cursor, 0);
  const code = Number.parseInt(cursor.take(CODE_ESCAPE).slice(1), 16);
  if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
  const letter = Number.isNaN(code) ? cursor.text.charAt(cursor.at++) : "";
  if (/[ \t']/.test(letter)) return letter;
  return ESCAPES.get(letter) ?? cursor.reject("a backslash starts no valid escape. Double it, or use single quotes");
}

/** `parentIndent` is -1 at the top of the document. */
export function blockScalar(cursor: Cursor, parentIndent: number): string {
  const header = cursor.take(BLOCK_HEADER);
  cursor.take(BLANKS);
  cursor.take(COMMENT);
  if (cursor.peek() !== "" && !cursor.takeBreak()) cursor.reject("text follows | or >. Start it on the next line");

  const stated = Number(header.replace(/\D/g, ""));
  const leading = skipIndentation(cursor, stated ? Math.max(parentIndent, 0) + stated : Infinity);
  const indent = stated ? Math.max(parentIndent, 0) + stated : Math.max(leading.deepest, parentIndent + 1, 1);
  let text = "";
  let lineBreak = "";
  let { breaks } = leading;
  let wasIndented = false;
  while (cursor.column === indent && cursor.peek() !== "") {
    const isIndented = " \t".includes(cursor.peek());
    const folds = header[0] === ">" && lineBreak === "\n" && !wasIndented && !isIndented;
    text += (folds ? breaks || " " : lineBreak + breaks) + cursor.take(REST_OF_LINE);
    wasIndented = isIndented;
    lineBreak = cursor.takeBreak();
    ({ breaks } = skipIndentation(cursor, indent));
  }
  return header.includes("-") ? text : text + lineBreak + (header.includes("+") ? breaks : "");
}

/** Moves past empty lines, and at most `indent` spaces of the next one. */
function skipIndentation(cursor: Cursor, indent: number): { breaks: string; deepest: number } {
  for (let breaks = "", deepest = 0; ; ) {
    while (cursor.column < indent && cursor.peek() === " ") cursor.at++;
    if (cursor.column < indent && cursor.peek() === "\t") cursor.reject(TAB_PROBLEM);
    deepest = Math.max(deepest, cursor.column);
    const next = cursor.takeBreak();
    if (next === "") return { breaks, deepest };
    breaks += next;
  }
}
