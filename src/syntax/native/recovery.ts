import { LIMITS } from "../../diagnostics/limits.ts";
import type { Cursor } from "./cursor.ts";
import type { Token, TokenKind } from "./token.ts";

const CLOSERS: ReadonlyMap<TokenKind, TokenKind> = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

/**
 * Where to go on after a mistake in the item that begins at token `first`: at the next line that looks like an item,
 * once the item's brackets are closed. Since a bracket may be the mistake, the start of a top-level block also counts.
 */
export function resumeAfter(cursor: Cursor, first: number): number {
  const { tokens } = cursor;
  const awaited: TokenKind[] = [];
  for (let index = first; index < tokens.length - 1; index++) {
    const token = tokens[index]!;
    const { kind } = token;
    const next = tokens[index + 1]!.kind;
    const isPastMistake = index > first && index >= cursor.index;
    const closer = CLOSERS.get(kind);
    if (closer) {
      if (awaited.push(closer) > LIMITS.nesting) break;
    } else if (awaited.includes(kind)) {
      awaited.length = awaited.lastIndexOf(kind);
    } else if (isPastMistake && kind === "}" && (next === "newline" || next === "line-comment")) {
      return index;
    } else if (isPastMistake && kind === "name" && tokens[index - 1]!.kind === "newline") {
      const isBlock = next === "open-quote" || next === "{";
      const isItem = isBlock || next === "=" || next === ":";
      if (awaited.length === 0 ? isItem : isBlock && startsLine(cursor, token)) return index;
    }
  }
  return tokens.length - 1;
}

export function startsLine(cursor: Cursor, { start }: Token): boolean {
  return start === 0 || cursor.source.text[start - 1] === "\n";
}
