import { fail } from "../../diagnostics/diagnostic.ts";
import { LIMITS } from "../../diagnostics/limits.ts";
import { type Range, spanning } from "../../diagnostics/source.ts";
import { Values } from "../../values/construct.ts";
import { failTooNested } from "../nesting.ts";
import type { Expression, For, Literal } from "../tree.ts";
import type { Cursor } from "./cursor.ts";
import { unescapeText } from "./escapes.ts";
import type { ExpressionParser } from "./for-header.ts";
import { type Piece, readPieces, removeIndentation } from "./template-pieces.ts";
import type { Token } from "./token.ts";

export function stringLiteral(text: string, range: Range): Literal {
  return { kind: "literal", value: Values.string(text), range };
}

export function quotedTemplate(cursor: Cursor, expression: ExpressionParser): Expression {
  const open = cursor.next();
  const pieces = readPieces(cursor, true, expression);
  closeQuote(cursor, open);
  return assemble(pieces, cursor.rangeFrom(open));
}

/** A string in which template sequences are not allowed. */
export function quotedLabel(cursor: Cursor): string {
  const open = cursor.next();
  const text = cursor.sees("text") ? unescapeText(cursor.source, cursor.next(), true) : "";
  if (cursor.sees("${") || cursor.sees("%{")) {
    cursor.fail("Template in a label", "A label is fixed text. To make several blocks, use for_each or count.");
  }
  closeQuote(cursor, open);
  return text;
}

function closeQuote(cursor: Cursor, open: Token): void {
  if (cursor.next().kind === "close-quote") return;
  fail(
    "Unclosed string",
    'This string has no closing quote on its line. Add one; for text of several lines, use "\\n" or a heredoc (<<EOT).',
    cursor.rangeFrom(open),
  );
}

export function heredoc(cursor: Cursor, expression: ExpressionParser): Expression {
  const open = cursor.next();
  const opening = cursor.textOf(open).trim();
  const pieces = readPieces(cursor, false, expression);
  if (!cursor.take("close-heredoc")) {
    const word = opening.replace(/^<<-?/, "");
    cursor.fail(
      "Unclosed heredoc",
      `The file ends inside ${opening}. End it with a whole line that holds only ${word}.`,
    );
  }
  if (opening.startsWith("<<-")) removeIndentation(pieces);
  return assemble(pieces, cursor.rangeFrom(open));
}

export function bareTemplate(cursor: Cursor, expression: ExpressionParser): Expression {
  return assemble(readPieces(cursor, false, expression), cursor.source.range(0, cursor.source.text.length));
}

function assemble(pieces: Piece[], range: Range): Expression {
  const only = pieces.length === 1 ? pieces[0] : undefined;
  if (only?.kind === "text") return stringLiteral(only.text, range);
  if (only?.kind === "value") return { kind: "template", parts: [only.value], unwrap: true, range };
  const pending = pieces.reverse();
  const template = section(pending, range, 0);
  const stray = pending.pop();
  if (stray) {
    const opener = stray.kind === "endfor" ? "for" : "if";
    fail("Unmatched template directive", `This ${stray.kind} has no %{ ${opener} } before it.`, stray.range);
  }
  return template;
}

/** Takes pieces off the end of `pending`, up to an else, endif or endfor that is not its own. */
function section(pending: Piece[], range: Range, depth: number): Expression {
  if (depth > LIMITS.nesting) failTooNested(range);
  const parts: Expression[] = [];
  for (let piece = pending.pop(); piece; piece = pending.pop()) {
    if (piece.kind === "text") {
      parts.push(joinText(piece, pending));
    } else if (piece.kind === "value") {
      parts.push(piece.value);
    } else if (piece.kind === "if") {
      const whenTrue = section(pending, piece.range, depth + 1);
      const otherwise = pending.at(-1)?.kind === "else" ? pending.pop() : undefined;
      const whenFalse = otherwise ? section(pending, otherwise.range, depth + 1) : stringLiteral("", piece.range);
      const whole = closeDirective(pending, piece, "endif");
      parts.push({ kind: "conditional", condition: piece.condition, whenTrue, whenFalse, range: whole });
    } else if (piece.kind === "for") {
      const value = section(pending, piece.range, depth + 1);
      const whole = closeDirective(pending, piece, "endfor");
      const { header } = piece;
      const loop: For = {
        kind: "for",
        ...header,
        key: undefined,
        value,
        condition: undefined,
        group: false,
        range: whole,
      };
      parts.push({ kind: "template-for", loop, range: whole });
    } else {
      pending.push(piece);
      break;
    }
  }
  const [first] = parts;
  if (!first) return stringLiteral("", range);
  if (parts.length === 1 && first.kind === "literal" && first.value.kind === "string") return { ...first, range };
  return { kind: "template", parts, unwrap: false, range };
}

function joinText(first: Piece & { kind: "text" }, pending: Piece[]): Literal {
  let { text, range } = first;
  for (let next = pending.at(-1); next?.kind === "text"; next = pending.at(-1)) {
    text += next.text;
    range = spanning(range, next.range);
    pending.pop();
  }
  return stringLiteral(text, range);
}

/** Takes the end of a directive, and gives the range of the whole. */
function closeDirective(pending: Piece[], open: Piece, kind: "endif" | "endfor"): Range {
  const close = pending.pop();
  if (close?.kind === kind) return spanning(open.range, close.range);
  const detail = `The %{ ${open.kind} } before this needs its %{ ${kind} } first.`;
  if (close) fail("Unmatched template directive", detail, close.range);
  return fail("Unclosed template directive", `This ${open.kind} never ends. Add %{ ${kind} }.`, open.range);
}
