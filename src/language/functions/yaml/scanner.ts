// YAML text to tokens, in which indentation has become brackets and every key is announced. The grammar is the lax
// YAML 1.1 that the peers read: a 1.2 library refuses files that they accept, such as unindented lines inside brackets.
import { LIMITS } from "../../../diagnostics/limits.ts";
import { refuseOverLimit } from "../refusal.ts";
import type { Cursor } from "./cursor.ts";
import { BLANKS, blockScalar, COMMENT, plainScalar, quotedScalar, TAB_PROBLEM } from "./scalars.ts";

type Punctuation = "[" | "]" | "{" | "}" | "," | "-" | "?" | ":" | "---" | "...";
type Structure = "sequence" | "mapping" | "dedent" | "end";
type Word = "directive" | "anchor" | "alias" | "tag" | "plain" | "quoted" | "block";
export type TokenKind = Punctuation | Structure | Word;

export interface Token {
  readonly kind: TokenKind;
  readonly at: number;
  readonly text: string;
}

/** Where a key would have begun, should a colon follow. */
interface PossibleKey {
  readonly index: number;
  readonly at: number;
  readonly lineStart: number;
  /** Nothing but a key can stand at this indentation. */
  readonly required: boolean;
}

const LONGEST_KEY = 1024;
const SPACES = / */y;
const DIRECTIVE = /.*/y;
const NAME = /[\w-]+(?=[ \t\n\u2028\u2029?:,\]}%@`]|$)/y;
const TAG = /!(?:<[\w;/?:@&=+$,.!~*'()[\]%-]+>|[\w;/?:@&=+$,.!~*'()[\]%-]*)/y;

export function scan(cursor: Cursor): Token[] {
  return new Scanner(cursor).scanAll();
}

class Scanner {
  private readonly cursor: Cursor;
  private readonly tokens: Token[] = [];
  private readonly indents: number[] = [];
  /** One for the block level, and one for each open bracket. */
  private readonly keys: (PossibleKey | undefined)[] = [undefined];
  private keyAllowed = true;

  constructor(cursor: Cursor) {
    this.cursor = cursor;
  }

  scanAll(): Token[] {
    for (this.skipSpace(); this.cursor.peek() !== ""; this.skipSpace()) {
      this.dedentTo(this.cursor.column);
      this.scanToken();
    }
    this.closeDocument();
    this.push("end", this.cursor.at);
    return this.tokens;
  }

  private get indent(): number {
    return this.indents.at(-1) ?? -1;
  }

  private get inFlow(): boolean {
    return this.keys.length > 1;
  }

  private skipSpace(): void {
    const { cursor } = this;
    for (;;) {
      cursor.take(this.inFlow || !this.keyAllowed ? BLANKS : SPACES);
      cursor.take(COMMENT);
      if (!cursor.takeBreak()) break;
      if (!this.inFlow) this.keyAllowed = true;
    }
    const key = this.keys.at(-1);
    if (key && (key.lineStart !== cursor.lineStart || cursor.at - key.at > LONGEST_KEY)) this.dropKey();
  }

  private scanToken(): void {
    const { cursor } = this;
    const character = cursor.peek();
    if (cursor.atDocumentMarker() || (character === "%" && cursor.column === 0)) return this.scanBoundary();
    const isIndicator = cursor.separatorAt(1) || (this.inFlow && character !== "-");
    switch (character) {
      case "[":
      case "{":
        this.noteKey();
        this.keys.push(undefined);
        this.checkDepth();
        return this.punctuation(character, true);
      case "]":
      case "}":
        this.dropKey();
        if (this.inFlow) this.keys.pop();
        return this.punctuation(character, false);
      case ",":
        this.dropKey();
        return this.punctuation(character, true);
      case "-":
      case "?":
        if (!isIndicator) break;
        this.openBlock(character === "-" ? "sequence" : "mapping");
        this.dropKey();
        return this.punctuation(character, character === "-" || !this.inFlow);
      case ":":
        if (isIndicator) return this.scanColon();
    }
    this.scanWord(character);
  }

  private scanBoundary(): void {
    const { cursor } = this;
    const { at } = cursor;
    this.closeDocument();
    if (cursor.peek() === "%") return this.push("directive", at, cursor.take(DIRECTIVE));
    this.push(cursor.peek() === "-" ? "---" : "...", at);
    cursor.at += 3;
  }

  private scanColon(): void {
    const key = this.keys.at(-1);
    if (!key) {
      this.openBlock("mapping");
      return this.punctuation(":", !this.inFlow);
    }
    const following = this.tokens.splice(key.index);
    this.indentTo(key.at - key.lineStart, "mapping", key.at);
    this.push("?", key.at);
    this.tokens.push(...following);
    this.keys[this.keys.length - 1] = undefined;
    this.punctuation(":", false);
  }

  private scanWord(character: string): void {
    const { cursor } = this;
    const { at } = cursor;
    if ((character === "|" || character === ">") && !this.inFlow) {
      this.dropKey();
      this.keyAllowed = true;
      return this.push("block", at, blockScalar(cursor, this.indent));
    }
    this.noteKey();
    this.keyAllowed = false;
    if (character === '"' || character === "'") return this.push("quoted", at, quotedScalar(cursor));
    if (character === "&" || character === "*") {
      cursor.at++;
      const name = cursor.take(NAME) || cursor.reject("& or * lacks a name of letters and digits. Quote the value", at);
      return this.push(character === "&" ? "anchor" : "alias", at, name);
    }
    if (character === "!") {
      this.push("tag", at, cursor.take(TAG));
      if (!cursor.separatorAt(0)) cursor.reject("a tag is not followed by a space. Quote the value", at);
      return;
    }
    if (character === "\t") cursor.reject(TAB_PROBLEM);
    if ("|>%@`".includes(character)) cursor.reject("a value starts with a reserved character. Quote it");
    const { text, endsLine } = plainScalar(cursor, this.indent + 1, this.inFlow);
    this.keyAllowed = endsLine;
    this.push("plain", at, text);
  }

  private noteKey(): void {
    if (!this.keyAllowed) return;
    const { at, lineStart, column } = this.cursor;
    this.dropKey();
    const required = !this.inFlow && column === this.indent;
    this.keys[this.keys.length - 1] = { index: this.tokens.length, at, lineStart, required };
  }

  private dropKey(): void {
    const key = this.keys.at(-1);
    if (key?.required)
      this.cursor.reject("a key lacks its colon. Add one with a space after it, or indent the line", key.at);
    this.keys[this.keys.length - 1] = undefined;
  }

  private openBlock(kind: "sequence" | "mapping"): void {
    if (!this.inFlow && !this.keyAllowed) {
      this.cursor.reject(`a ${kind} cannot start here. Check the indentation, or quote the value`);
    }
    this.indentTo(this.cursor.column, kind, this.cursor.at);
  }

  private indentTo(column: number, kind: "sequence" | "mapping", at: number): void {
    if (this.inFlow || column <= this.indent) return;
    this.indents.push(column);
    this.checkDepth();
    this.push(kind, at);
  }

  private dedentTo(column: number): void {
    while (!this.inFlow && this.indent > column) {
      this.indents.pop();
      this.push("dedent", this.cursor.at);
    }
  }

  private closeDocument(): void {
    this.dedentTo(-1);
    this.dropKey();
    this.keyAllowed = false;
  }

  private checkDepth(): void {
    if (this.indents.length + this.keys.length <= LIMITS.valueNesting) return;
    refuseOverLimit(`reads YAML nested more than ${LIMITS.valueNesting} levels deep, the limit. Flatten it`);
  }

  private punctuation(kind: Punctuation, keyMayFollow: boolean): void {
    this.push(kind, this.cursor.at++);
    this.keyAllowed = keyMayFollow;
  }

  private push(kind: TokenKind, at: number, text = ""): void {
    this.tokens.push({ kind, at, text });
  }
}
