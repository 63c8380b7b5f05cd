import type { BinaryOperator } from "../tree.ts";

export type TokenKind =
  | BinaryOperator
  | "name"
  | "number"
  | "newline"
  /** Without the line ending that follows it. */
  | "line-comment"
  | "block-comment"
  | "("
  | ")"
  | "["
  | "]"
  | "{"
  | "}"
  | "="
  | "=>"
  | "!"
  | "?"
  | ":"
  | "::"
  | ","
  | "."
  | "..."
  | "open-quote"
  | "close-quote"
  /** `<<EOT` and its line ending. */
  | "open-heredoc"
  /** The closing word and the blanks around it. */
  | "close-heredoc"
  /** Literal text of a template, not yet unescaped. It never goes past the end of a line. */
  | "text"
  /** These three include their `~`, if they have one. */
  | "${"
  | "%{"
  | "close-sequence"
  /** Stands, empty, where a string's closing quote is missing. */
  | "missing-quote"
  | "invalid"
  | "end";

export interface Token {
  readonly kind: TokenKind;
  readonly start: number;
  readonly end: number;
}

/** 1 for a token that opens a bracket or a template sequence, and -1 for one that closes it. */
export function bracketChange(kind: TokenKind): number {
  switch (kind) {
    case "(":
    case "[":
    case "{":
    case "${":
    case "%{":
      return 1;
    case ")":
    case "]":
    case "}":
    case "close-sequence":
      return -1;
    default:
      return 0;
  }
}
