import { fail } from "../../diagnostics/diagnostic.ts";
import { LIMITS } from "../../diagnostics/limits.ts";
import type { Range, SourceFile } from "../../diagnostics/source.ts";
import { Values } from "../../values/construct.ts";
import { parseNumber } from "../../values/number.ts";
import type { Value } from "../../values/value.ts";
import { failTooNested } from "../nesting.ts";
import { failUndecodable, undecodableAt } from "../text.ts";
import type { Expression, JsonString } from "../tree.ts";

const WORD = /[\w.+-]+/y;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const PLAIN_TEXT = /[^"\\\0-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

/** Parses JSON into expressions that know their places. It stops at the first mistake. */
export function parseJsonFile(file: SourceFile): Expression {
  const undecodable = Math.max(undecodableAt(file.text), file.text.indexOf("\0"));
  if (undecodable >= 0) failUndecodable(file.name, { file, start: undecodable, end: undecodable + 1 });
  return new JsonParser(file).document();
}

class JsonParser {
  private readonly file: SourceFile;
  private at = 0;

  constructor(file: SourceFile) {
    this.file = file;
  }

  document(): Expression {
    const root = this.value(1);
    if (this.peek() !== undefined) this.fail("The file holds one JSON value. Remove what follows it.");
    return root;
  }

  private value(depth: number): Expression {
    const first = this.peek();
    const start = this.at;
    if (first === '"') return this.string();
    if (first === "[") {
      const items = this.members("]", depth, () => this.value(depth + 1));
      return { kind: "tuple", items, range: this.rangeFrom(start) };
    }
    if (first === "{") {
      const items = this.members("}", depth, () => ({ key: this.key(), value: this.value(depth + 1) }));
      return { kind: "object", items, fromJson: true, range: this.rangeFrom(start) };
    }
    if (!this.skip(WORD))
      this.fail("A value should be here: an object, an array, a string in double quotes or a number.");
    const range = this.rangeFrom(start);
    const value = wordValue(this.file.text.slice(start, this.at));
    const detail = "This is not true, false, null or a JSON number such as -1.5. Text goes in double quotes.";
    return value ? { kind: "literal", value, range } : fail("Invalid JSON", detail, range);
  }

  private members<T>(closer: string, depth: number, member: () => T): T[] {
    const open = this.character(this.at++);
    if (depth > LIMITS.nesting) failTooNested(open);
    const members: T[] = [];
    while (this.peek() !== closer) {
      if (members.length > 0) {
        if (this.peek() === undefined) fail("Invalid JSON", `This bracket is never closed. Add "${closer}".`, open);
        if (this.peek() !== ",") this.fail(`Put a comma before this, or close the bracket with "${closer}".`);
        const comma = this.at++;
        if (this.peek() === closer) {
          fail("Invalid JSON", "JSON allows no comma after the last item. Remove it.", this.character(comma));
        }
      }
      members.push(member());
    }
    this.at++;
    return members;
  }

  private key(): JsonString {
    if (this.peek() !== '"') this.fail("A property's name should be here, in double quotes.");
    const key = this.string();
    if (this.peek() !== ":") this.fail("A colon must follow the property's name.");
    this.at++;
    return key;
  }

  private string(): JsonString {
    const { text } = this.file;
    const start = this.at++;
    let escaped = false;
    while (this.skip(PLAIN_TEXT) && this.skip(ESCAPE)) escaped = true;
    if (text[this.at] === "\\") this.fail("JSON has no such escape. For a backslash itself, write two.");
    if (text[this.at] !== '"') {
      const detail = "This string has no closing quote. Add one, or write the new line or tab in it as \\n or \\t.";
      fail("Invalid JSON", detail, this.rangeFrom(start));
    }
    const range = this.rangeFrom(start, ++this.at);
    if (!escaped) return { kind: "json-string", text: text.slice(start + 1, this.at - 1), range };
    const unescaped: string = JSON.parse(text.slice(start, this.at));
    return { kind: "json-string", text: unescaped.replace(/\p{Surrogate}/gu, "\ufffd"), range };
  }

  /** The next character that is not blank. */
  private peek(): string | undefined {
    for (; ; this.at++) {
      const character = this.file.text[this.at];
      if (character !== " " && character !== "\n" && character !== "\t" && character !== "\r") return character;
    }
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.file.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  private rangeFrom(start: number, end = this.at): Range {
    return { file: this.file, start, end };
  }

  private character(at: number): Range {
    return this.rangeFrom(at, Math.min(at + 1, this.file.text.length));
  }

  private fail(detail: string): never {
    const isComment = /^(?:#|\/[/*])/.test(this.file.text.slice(this.at, this.at + 2));
    const advice = isComment ? 'JSON has no comments. Remove this one, or make it a property named "//".' : detail;
    return fail("Invalid JSON", advice, this.character(this.at));
  }
}

function wordValue(word: string): Value | undefined {
  if (word === "true" || word === "false") return Values.bool(word === "true");
  if (word === "null") return Values.dynamicNull;
  const number = NUMBER.test(word) ? parseNumber(word) : undefined;
  return number === undefined ? undefined : Values.number(number);
}
