import { fail } from "../../diagnostics/diagnostic.ts";
import { type Range, spanning } from "../../diagnostics/source.ts";
import { didYouMean } from "../../diagnostics/suggest.ts";
import type { Expression } from "../tree.ts";
import type { Cursor } from "./cursor.ts";
import { unescapeText } from "./escapes.ts";
import { type ExpressionParser, type ForHeader, forHeader } from "./for-header.ts";

/** A template as a flat list, before its directives are matched with their ends. */
export type Piece = TextPiece | (Sequence & { readonly range: Range });

interface TextPiece {
  readonly kind: "text";
  text: string;
  readonly range: Range;
}

type Sequence =
  | { readonly kind: "value"; readonly value: Expression }
  | { readonly kind: "if"; readonly condition: Expression }
  | { readonly kind: "for"; readonly header: ForHeader }
  | { readonly kind: "else" | "endif" | "endfor" };

const BLANK = /\p{White_Space}/u;

/** Reads up to the token that ends the template. A `~` strips the piece beside it, so at most one line. */
export function readPieces(cursor: Cursor, quoted: boolean, expression: ExpressionParser): Piece[] {
  const { source } = cursor;
  const pieces: Piece[] = [];
  let stripNext = false;
  for (let token = cursor.peek(); ; token = cursor.peek()) {
    if (token.kind === "text") {
      const text = unescapeText(source, cursor.next(), quoted);
      const range = cursor.rangeOf(token);
      pieces.push({ kind: "text", text: stripNext ? text.slice(leadingBlanks(text)) : text, range });
      stripNext = false;
    } else if (token.kind === "${" || token.kind === "%{") {
      const previous = pieces.at(-1);
      if (source.text[token.end - 1] === "~" && previous?.kind === "text") previous.text = stripEnd(previous.text);
      const outer = cursor.enter();
      const sequence: Sequence =
        token.kind === "${" ? { kind: "value", value: expression(cursor) } : directive(cursor, expression);
      if (!cursor.sees("close-sequence")) failUnclosedSequence(cursor, cursor.rangeOf(token));
      stripNext = source.text[cursor.next().start] === "~";
      cursor.leave(outer);
      pieces.push(Object.assign(sequence, { range: cursor.rangeFrom(token) }));
    } else {
      return pieces;
    }
  }
}

function directive(cursor: Cursor, expression: ExpressionParser): Sequence {
  if (cursor.takeKeyword("if")) return { kind: "if", condition: expression(cursor) };
  if (cursor.takeKeyword("for")) return { kind: "for", header: forHeader(cursor, expression) };
  const ends = ["else", "endif", "endfor"] as const;
  for (const kind of ends) if (cursor.takeKeyword(kind)) return { kind };
  const suggestion = didYouMean(cursor.textOf(cursor.peek()), ["if", "for", ...ends]);
  return cursor.fail(
    "Invalid template directive",
    `After "%{" comes if, else, endif, for or endfor.${suggestion} For a literal "%{", write "%%{".`,
  );
}

function failUnclosedSequence(cursor: Cursor, open: Range): never {
  const summary = "Unclosed template sequence";
  const advice = 'Close it with "}" after one expression.';
  const next = cursor.peek();
  if (next.kind === "end") fail(summary, `This sequence never ends. ${advice}`, open);
  if (next.kind === "open-quote") {
    fail(summary, `A quote comes before this sequence ends. ${advice}`, spanning(open, cursor.rangeOf(next)));
  }
  return cursor.fail(summary, `${advice} If the text is meant for another program, write "$\${" or "%%{" to keep it.`);
}

/** Takes from the lines of a `<<-` heredoc the indentation that they share. Blank lines stay as they are. */
export function removeIndentation(pieces: readonly Piece[]): void {
  const indented: TextPiece[] = [];
  let shared = Infinity;
  let startsLine = true;
  for (const piece of pieces) {
    if (piece.kind !== "text") {
      if (startsLine) return;
      continue;
    }
    const endsLine = piece.text.endsWith("\n");
    const blanks = leadingBlanks(piece.text);
    if (startsLine && !(endsLine && blanks === piece.text.length)) {
      shared = Math.min(shared, blanks);
      indented.push(piece);
    }
    startsLine = endsLine;
  }
  for (const piece of indented) piece.text = piece.text.slice(shared);
}

function leadingBlanks(text: string): number {
  const first = text.search(/\P{White_Space}/u);
  return first < 0 ? text.length : first;
}

function stripEnd(text: string): string {
  let end = text.length;
  while (end > 0 && BLANK.test(text[end - 1]!)) end--;
  return text.slice(0, end);
}
