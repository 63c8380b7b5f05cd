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
  for (let index = first; index < tokens.length; index++) {
    const token = tokens[index]!;
    const closer = CLOSERS.get(token.kind);
    if (closer) {
      awaited.push(closer);
    } else if (token.kind === "}" || token.kind === "]" || token.kind === ")") {
      const match = awaited.lastIndexOf(token.kind);
      if (match >= 0) awaited.length = match;
      else if (token.kind === "}" && index >= cursor.index) return index;
    } else if (
      index > first &&
      index >= cursor.index &&
      token.kind === "name" &&
      tokens[index - 1]!.kind === "newline"
    ) {
      const second = tokens[index + 1]!.kind;
      const isBlock = second === "open-quote" || second === "{";
      if (awaited.length === 0 ? isBlock || second === "=" || second === ":" : isBlock && startsLine(cursor, token)) {
        return index;
      }
    }
  }
  return tokens.length - 1;
}

export function startsLine(cursor: Cursor, { start }: Token): boolean {
  return start === 0 || cursor.source.text[start - 1] === "\n";
}
