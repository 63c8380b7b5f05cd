import { LIMITS } from "../diagnostics/limits.ts";
import { JsonNumber } from "./json-number.ts";
import { parseNumber, sameNumber } from "./number.ts";

/** A plain number is a safe integer. An object keeps the order of its members. */
export type Json = null | boolean | string | number | JsonNumber | readonly Json[] | ReadonlyMap<string, Json>;

export { type JsonInput, stringifyJson } from "./json-write.ts";
export { JsonNumber };

export class JsonSyntaxError extends Error {
  readonly offset: number;

  /** The message is a lower-case clause that quotes none of the text. */
  constructor(message: string, offset: number) {
    super(message);
    this.name = "JsonSyntaxError";
    this.offset = offset;
  }
}

export function isJsonArray(json: Json | undefined): json is readonly Json[] {
  return Array.isArray(json);
}

export function isJsonObject(json: Json | undefined): json is ReadonlyMap<string, Json> {
  return json instanceof Map;
}

/** Of members with the same name, the last one counts. */
export function parseJson(text: string): Json {
  return new JsonParser(text).document();
}

/** Ignores the order of members and the spelling of numbers. */
export function sameJson(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (isJsonArray(a)) return isJsonArray(b) && a.length === b.length && a.every((item, i) => sameJson(item, b[i]!));
  if (isJsonObject(a)) {
    if (!isJsonObject(b) || a.size !== b.size) return false;
    for (const name of a.keys()) if (!b.has(name) || !sameJson(a.get(name)!, b.get(name)!)) return false;
    return true;
  }
  if (typeof a === "string") return false;
  if (a instanceof JsonNumber && b instanceof JsonNumber && a.text === b.text) return true;
  const [left, right] = [a, b].map((n) =>
    n instanceof JsonNumber ? parseNumber(n.text) : typeof n === "number" ? n : undefined,
  );
  return left !== undefined && right !== undefined && sameNumber(left, right);
}

/** A type takes two levels of JSON for each of its own, and a state file wraps it in a few more. */
const MAX_DEPTH = 2 * LIMITS.valueNesting + 32;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const NOT_WHOLE = /[.eE]/;
const PLAIN_STRING = /"[^"\\\0-\x1f]*"/y;
const BLANKS = /[ \n\r\t]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const LONE_SURROGATE = /\p{Surrogate}/gu;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

class JsonParser {
  private readonly text: string;
  private at = 0;
  /** By depth and place, the names that the last objects had. Most repeat, and then share one string and its hash. */
  private readonly names: string[][] = [];

  constructor(text: string) {
    this.text = text;
  }

  document(): Json {
    const json = this.value(0);
    if (this.next() !== undefined) this.fail("the end of the text");
    return json;
  }

  private value(depth: number): Json {
    switch (this.next()) {
      case '"':
        return this.string();
      case "{":
        return this.object(depth + 1);
      case "[":
        return this.array(depth + 1);
      case "t":
        return this.word("true", true);
      case "f":
        return this.word("false", false);
      case "n":
        return this.word("null", null);
      default:
        return this.number();
    }
  }

  private object(depth: number): Json {
    this.open(depth);
    const members = new Map<string, Json>();
    if (this.skip("}")) return members;
    const names = (this.names[depth] ??= []);
    do {
      if (this.next() !== '"') this.fail("a name in double quotes");
      const name = this.string();
      if (name !== names[members.size]) names[members.size] = name;
      if (!this.skip(":")) this.fail("a colon");
      members.set(names[members.size]!, this.value(depth));
    } while (this.skip(","));
    return this.skip("}") ? members : this.fail("a comma or a closing brace");
  }

  private array(depth: number): Json {
    this.open(depth);
    const items: Json[] = [];
    if (this.skip("]")) return items;
    do items.push(this.value(depth));
    while (this.skip(","));
    return this.skip("]") ? items : this.fail("a comma or a closing bracket");
  }

  private open(depth: number): void {
    if (depth > MAX_DEPTH) throw new JsonSyntaxError(`it is nested more than ${MAX_DEPTH} levels deep`, this.at);
    this.at++;
  }

  private string(): string {
    const { text } = this;
    const start = this.at;
    PLAIN_STRING.lastIndex = start;
    if (PLAIN_STRING.test(text)) return text.slice(start + 1, (this.at = PLAIN_STRING.lastIndex) - 1);
    let at = start + 1;
    for (let code = text.charCodeAt(at); code !== QUOTE; code = text.charCodeAt(at)) {
      if (code === BACKSLASH) {
        ESCAPE.lastIndex = at;
        if (!ESCAPE.test(text)) throw new JsonSyntaxError("a backslash starts no valid escape", at);
        at = ESCAPE.lastIndex;
      } else if (code >= SPACE) at++;
      else throw new JsonSyntaxError("a string is not closed, or holds a line break or another control character", at);
    }
    this.at = at + 1;
    return (JSON.parse(text.slice(start, this.at)) as string).replace(LONE_SURROGATE, "\ufffd");
  }

  private number(): Json {
    const start = (NUMBER.lastIndex = this.at);
    if (!NUMBER.test(this.text)) this.fail("a value");
    const text = this.text.slice(start, (this.at = NUMBER.lastIndex));
    return !NOT_WHOLE.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : new JsonNumber(text);
  }

  private word(word: string, json: Json): Json {
    if (!this.text.startsWith(word, this.at)) this.fail("a value");
    this.at += word.length;
    return json;
  }

  /** The next character that is not white space. */
  private next(): string | undefined {
    if (this.text.charCodeAt(this.at) <= SPACE) {
      BLANKS.lastIndex = this.at;
      BLANKS.test(this.text);
      this.at = BLANKS.lastIndex;
    }
    return this.text[this.at];
  }

  private skip(character: string): boolean {
    if (this.next() !== character) return false;
    this.at++;
    return true;
  }

  private fail(expected: string): never {
    const ended = this.at >= this.text.length;
    throw new JsonSyntaxError(ended ? `the text ends where ${expected} should be` : `${expected} is expected`, this.at);
  }
}
