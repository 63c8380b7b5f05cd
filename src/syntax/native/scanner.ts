import { LIMITS } from "../../diagnostics/limits.ts";
import { identifierEnd } from "../identifier.ts";
import { failTooNested } from "../nesting.ts";
import type { NativeSource } from "./source.ts";
import type { Token, TokenKind } from "./token.ts";

const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const DOLLAR = 0x24;
const PERCENT = 0x25;
const BACKSLASH = 0x5c;
const OPEN_BRACE = 0x7b;

/** Takes in more than is valid, so that 10.0.0.1 is one mistake. */
const NUMBER = /\d(?:[\d.]*\d)?(?:\.*[eE][+-]?\d(?:[\d.]*\d)?)?/y;
/** The rest of a string that someone wrote over several lines: the next quote in the file ends its line. */
const REST_OF_BROKEN_STRING = /[^"]*"(?=[ \t,)\]]*\r?\n)/y;
/** Quotes of other languages and of word processors. What they enclose is one mistake. */
const FOREIGN_STRING = /['`‘’][^'`‘’\n]*['`‘’]|[“”„][^“”„"\n]*[“”"]/y;

/** The tokens of a body or an expression, the last being "end". Mistakes become tokens, for the parser to explain. */
export function scanCode(source: NativeSource): Token[] {
  const scanner = new Scanner(source);
  scanner.code();
  return scanner.finish();
}

/** The tokens of a template that has no quotes around it. */
export function scanTemplate(source: NativeSource): Token[] {
  const scanner = new Scanner(source);
  scanner.lines();
  return scanner.finish();
}

class Scanner {
  private readonly source: NativeSource;
  private readonly text: string;
  private readonly tokens: Token[] = [];
  private at = 0;
  private depth = 0;
  /** The depth of the innermost template sequence. Stray closing brackets must not hide the scanner's recursion. */
  private floor = 0;

  constructor(source: NativeSource) {
    this.source = source;
    this.text = source.text;
  }

  finish(): Token[] {
    this.emit("end", this.at);
    return this.tokens;
  }

  /** Scans to the end of the text or, inside a template sequence, to the brace that closes it. */
  code(inside?: "string" | "lines"): void {
    const { text } = this;
    let braces = 0;
    while (this.at < text.length) {
      const code = text.charCodeAt(this.at);
      if (code === SPACE || code === TAB) {
        this.at++;
        continue;
      }
      const nameEnd = identifierEnd(text, this.at);
      if (nameEnd > this.at) {
        this.emit("name", nameEnd);
      } else if (code === QUOTE) {
        // In "${a" the last quote was meant to close the string outside: give up on that one too.
        if (!this.quoted() && inside === "string") return;
      } else if (code === OPEN_BRACE) {
        braces++;
        this.open("{", 1);
      } else if (inside && braces === 0 && (this.sees("}") || this.sees("~}"))) {
        return this.close("close-sequence", this.sees("}") ? 1 : 2);
      } else if (text[this.at] === "}") {
        braces--;
        this.close("}", 1);
      } else {
        this.symbol();
      }
    }
  }

  private symbol(): void {
    const { text, at } = this;
    const character = text[at]!;
    switch (character) {
      case "\n":
        return this.emit("newline", at + 1);
      case "=":
        return this.take("==") || this.take("=>") ? undefined : this.emit("=", at + 1);
      case ".":
        return this.longest("...", ".");
      case "(":
      case "[":
        return this.open(character, 1);
      case ")":
      case "]":
        return this.close(character, 1);
      case ",":
      case "?":
      case "+":
      case "-":
      case "*":
      case "%":
        return this.emit(character, at + 1);
      case ":":
        return this.longest("::", ":");
      case "!":
        return this.longest("!=", "!");
      case ">":
        return this.longest(">=", ">");
      case "<":
        return this.heredoc() ? undefined : this.longest("<=", "<");
      case "&":
        return this.longest("&&", "invalid");
      case "|":
        return this.longest("||", "invalid");
      case "\r":
        return this.sees("\r\n") ? this.emit("newline", at + 2) : this.emit("invalid", at + 1);
      case "#":
        return this.lineComment();
      case "/":
        if (this.sees("//")) return this.lineComment();
        return this.sees("/*") ? this.blockComment() : this.emit("/", at + 1);
      default:
        if (this.match("number", NUMBER) || this.match("invalid", FOREIGN_STRING)) return;
        return this.emit("invalid", at + String.fromCodePoint(text.codePointAt(at)!).length);
    }
  }

  private lineComment(): void {
    const { text, at } = this;
    const end = this.lineEnd(at);
    // Where lines end with CR alone, the comment would swallow the file. Stop, so that the CR is reported.
    const loneReturn = end === text.length && !text.includes("\n") ? text.indexOf("\r", at) : -1;
    this.emit("line-comment", loneReturn < 0 ? end : loneReturn);
  }

  private blockComment(): void {
    const close = this.text.indexOf("*/", this.at + 2);
    if (close < 0) this.emit("invalid", this.text.length);
    else this.emit("block-comment", close + 2);
  }

  /** Scans a string from its opening quote, and tells whether it was closed. */
  private quoted(): boolean {
    const { text } = this;
    this.emit("open-quote", this.at + 1);
    let end = this.at;
    while (end < text.length) {
      const code = text.charCodeAt(end);
      if (code === QUOTE || code === LINE_FEED || code === RETURN) break;
      if (code === BACKSLASH) {
        end += text.charCodeAt(end + 1) >= SPACE ? 2 : 1;
      } else if (this.opensSequence(end)) {
        if (!this.sequence(end, "string")) return false;
        end = this.at;
      } else {
        end++;
      }
    }
    if (end > this.at) this.emit("text", end);
    if (this.sees('"')) {
      this.emit("close-quote", end + 1);
      return true;
    }
    this.emit("missing-quote", end);
    this.match("invalid", REST_OF_BROKEN_STRING);
    return false;
  }

  /** Scans a heredoc, if one begins here. */
  private heredoc(): boolean {
    if (!this.sees("<<")) return false;
    const { text } = this;
    const start = this.at + (this.sees("<<-") ? 3 : 2);
    const end = identifierEnd(text, start);
    const lineFeed = text[end] === "\r" ? end + 1 : end;
    if (end === start || text[lineFeed] !== "\n") {
      this.emit("invalid", end);
    } else {
      this.emit("open-heredoc", lineFeed + 1);
      this.lines(text.slice(start, end));
    }
    return true;
  }

  /** Scans a template's lines, to the end of the text or to the line that holds only `closingWord`. */
  lines(closingWord?: string): void {
    const { text } = this;
    while (this.at < text.length) {
      if (closingWord !== undefined) {
        const end = this.lineEnd(this.at);
        const closes = end < text.length && text.slice(this.at, end).trim() === closingWord;
        if (closes) return this.emit("close-heredoc", end);
      }
      let end = this.at;
      while (end < text.length && text.charCodeAt(end) !== LINE_FEED) {
        if (!this.opensSequence(end)) end++;
        else if (this.sequence(end, "lines")) end = this.at;
        else return;
      }
      if (this.at < text.length) this.emit("text", Math.min(end + 1, text.length));
    }
  }

  /** Whether `${` or `%{` stands at `at`, not escaped by doubling its first character. */
  private opensSequence(at: number): boolean {
    const { text } = this;
    const code = text.charCodeAt(at);
    if (code !== DOLLAR && code !== PERCENT) return false;
    return text.charCodeAt(at + 1) === OPEN_BRACE && text.charCodeAt(at - 1) !== code;
  }

  /** Scans the text up to `start` and the sequence that opens there, and tells whether that was closed. */
  private sequence(start: number, inside: "string" | "lines"): boolean {
    const { depth, floor, tokens } = this;
    if (start > this.at) this.emit("text", start);
    this.open(this.sees("$") ? "${" : "%{", this.text[start + 2] === "~" ? 3 : 2);
    this.floor = this.depth;
    this.code(inside);
    this.floor = floor;
    this.depth = depth;
    return tokens[tokens.length - 1]!.kind === "close-sequence";
  }

  /** Where the line ending after `from` begins. */
  private lineEnd(from: number): number {
    const lineFeed = this.text.indexOf("\n", from);
    if (lineFeed < 0) return this.text.length;
    return lineFeed > from && this.text[lineFeed - 1] === "\r" ? lineFeed - 1 : lineFeed;
  }

  private sees(text: string): boolean {
    return this.text.startsWith(text, this.at);
  }

  private take(symbol: TokenKind): boolean {
    if (!this.sees(symbol)) return false;
    this.emit(symbol, this.at + symbol.length);
    return true;
  }

  private longest(symbol: TokenKind, single: TokenKind): void {
    if (!this.take(symbol)) this.emit(single, this.at + 1);
  }

  private match(kind: TokenKind, pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.emit(kind, pattern.lastIndex);
    return true;
  }

  private open(kind: TokenKind, length: number): void {
    if (++this.depth > LIMITS.nesting) failTooNested(this.source.range(this.at, this.at + length));
    this.emit(kind, this.at + length);
  }

  private close(kind: TokenKind, length: number): void {
    if (this.depth > this.floor) this.depth--;
    this.emit(kind, this.at + length);
  }

  private emit(kind: TokenKind, end: number): void {
    this.tokens.push({ kind, start: this.at, end });
    this.at = end;
  }
}
