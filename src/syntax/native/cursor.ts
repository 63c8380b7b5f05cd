import { fail } from "../../diagnostics/diagnostic.ts";
import type { Range } from "../../diagnostics/source.ts";
import { failTooDeep, TREE_DEPTH } from "../nesting.ts";
import { failInvalid } from "./invalid.ts";
import type { NativeSource } from "./source.ts";
import type { Token, TokenKind } from "./token.ts";

/** The parser's place in the tokens. It passes over comments, and over line ends where they mean nothing. */
export class Cursor {
  readonly source: NativeSource;
  readonly tokens: readonly Token[];
  index = 0;
  ignoreNewlines = false;
  /** How deep the parser has recursed. */
  depth = 0;
  private lastEnd = 0;

  constructor(source: NativeSource, tokens: readonly Token[]) {
    this.source = source;
    this.tokens = tokens;
  }

  peek(): Token {
    for (; ; this.index++) {
      const token = this.tokens[this.index]!;
      const { kind } = token;
      if (kind === "newline" ? !this.ignoreNewlines : kind !== "line-comment" && kind !== "block-comment") return token;
    }
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== "end") this.index++;
    this.lastEnd = token.end;
    return token;
  }

  sees(kind: TokenKind): boolean {
    return this.peek().kind === kind;
  }

  take(kind: TokenKind): boolean {
    if (!this.sees(kind)) return false;
    this.next();
    return true;
  }

  takeKeyword(keyword: string): boolean {
    const token = this.peek();
    return token.kind === "name" && this.textOf(token) === keyword && this.take("name");
  }

  expect(kind: TokenKind, summary: string, detail: string): Token {
    return this.sees(kind) ? this.next() : this.fail(summary, detail);
  }

  /** Takes an opening bracket, inside which line ends mean nothing. Give the result back to `leave`. */
  enter(): boolean {
    const outer = this.ignoreNewlines;
    this.next();
    this.ignoreNewlines = true;
    return outer;
  }

  leave(outer: boolean): void {
    this.ignoreNewlines = outer;
  }

  descend(): void {
    if (++this.depth > TREE_DEPTH) failTooDeep(this.rangeOf(this.peek()));
  }

  textOf({ start, end }: Token): string {
    return this.source.text.slice(start, end);
  }

  rangeOf({ start, end }: Token): Range {
    return this.source.range(start, end);
  }

  /** From `first` to the last token taken. */
  rangeFrom(first: Token): Range {
    return this.source.range(first.start, this.lastEnd);
  }

  /** Fails at the next token. One that belongs nowhere in the language is explained instead. */
  fail(summary: string, detail: string): never {
    const token = this.peek();
    if (token.kind === "invalid") failInvalid(this.textOf(token), this.rangeOf(token));
    return fail(summary, detail, this.rangeOf(token));
  }
}
