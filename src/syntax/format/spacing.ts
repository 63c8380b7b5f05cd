import { precedence } from "../native/expression.ts";
import { bracketChange, type Token, type TokenKind } from "../native/token.ts";

/** Whether a space goes between two tokens of a line. `before` is the one ahead of `left` on that line, if any. */
export function spaceBetween(text: string, before: Token | undefined, left: Token, right: Token): boolean {
  const next = right.kind;
  switch (next) {
    case "newline":
    case ".":
    case ",":
    case "...":
    case "text":
    case "close-quote":
    case "close-heredoc":
      return false;
  }
  switch (left.kind) {
    case "name":
      if (next === "(" || next === "::") return false;
      if (before?.kind === "name" && left.end - left.start === 2 && text.startsWith("in", left.start)) return true;
      if (next === "[") return false;
      break;
    case ".":
      // Closed up, "a.0. 1" would hold the number 0.1.
      return before?.kind === "number" && /^(?:\d|[eE]-?\d)/.test(text.slice(right.start, right.end));
    case "::":
      if (next === "name") return false;
      break;
    case ",":
      return true;
    case "text":
    case "open-quote":
    case "open-heredoc":
    case "!":
      return false;
    case "-":
      return before !== undefined && !awaitsOperand(before.kind);
    case "{":
      return next !== "}";
    case "${":
    case "%{":
      return next === "{";
    case "number":
    case ")":
    case "]":
      if (next === "[") return false;
      break;
    case "}":
      if (next === "[") return false;
      if (next === "close-sequence") return true;
      break;
    case "close-sequence":
      if (next === "${" || next === "%{") return false;
  }
  return next === "}" || (bracketChange(left.kind) <= 0 && bracketChange(next) >= 0);
}

/** The tokens after which the peers take a minus for a sign. They overlook "=>", "${" and keywords, and so must we. */
function awaitsOperand(kind: TokenKind): boolean {
  switch (kind) {
    case "(":
    case "[":
    case "{":
    case "=":
    case ":":
    case ",":
    case "?":
    case "!":
      return true;
    default:
      return precedence(kind) > 0;
  }
}
