import { JsonNumber } from "./json-number.ts";
import { checkStringLength } from "./limit.ts";

/** A member that is undefined is left out. */
export type JsonInput =
  | null
  | boolean
  | string
  | number
  | JsonNumber
  | readonly JsonInput[]
  | ReadonlyMap<string, JsonInput | undefined>
  | { readonly [name: string]: JsonInput | undefined };

interface JsonOptions {
  /** One level of indentation, or its number of spaces. Without it there is no white space. */
  readonly indent?: string | number | undefined;
  /** The text is to become a string value, so stop with a LimitError as soon as it is too long for one. */
  readonly limited?: boolean | undefined;
}

const NEEDS_ESCAPE = /["\\<>&\0-\x1f\u2028\u2029\ud800-\udfff]/;
const UNSAFE_IN_HTML = /[<>&\u2028\u2029]/g;

/** Escapes as Go does, `<`, `>` and `&` included. Members stay in the order given. */
export function stringifyJson(input: JsonInput, { indent = "", limited }: JsonOptions = {}): string {
  const unit = typeof indent === "number" ? " ".repeat(indent) : indent;
  const colon = unit === "" ? ":" : ": ";

  const joined = (items: string, item: string): string => {
    const text = items === "" ? item : `${items},${item}`;
    if (limited) checkStringLength(text.length);
    return text;
  };

  const write = (json: JsonInput, margin: string): string => {
    if (typeof json === "string") return quoteJson(json);
    if (typeof json !== "object" || json === null) return Object.is(json, -0) ? "-0" : String(json);
    if (json instanceof JsonNumber) return json.text;
    const inner = margin + unit;
    let text = "";
    if (Array.isArray(json)) {
      for (const item of json) text = joined(text, inner + write(item, inner));
      return text === "" ? "[]" : `[${text}${margin}]`;
    }
    const append = (member: JsonInput | undefined, name: string) => {
      if (member !== undefined) text = joined(text, inner + quoteJson(name) + colon + write(member, inner));
    };
    if (json instanceof Map) json.forEach(append);
    else for (const name in json) append((json as Record<string, JsonInput>)[name], name);
    return text === "" ? "{}" : `{${text}${margin}}`;
  };
  return write(input, unit === "" ? "" : "\n");
}

function quoteJson(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(
    UNSAFE_IN_HTML,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
