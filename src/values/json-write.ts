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
export function stringifyJson(input: JsonInput, options?: JsonOptions): string {
  const indent = options?.indent ?? "";
  const unit = typeof indent === "number" ? " ".repeat(indent) : indent;
  return write(input, unit === "" ? "" : "\n", unit, options?.limited ?? false);
}

function write(json: JsonInput, margin: string, unit: string, limited: boolean): string {
  if (typeof json === "string") return quoteJson(json);
  if (typeof json !== "object" || json === null) return Object.is(json, -0) ? "-0" : String(json);
  return json instanceof JsonNumber ? json.text : writeContainer(json, margin, unit, limited);
}

function writeContainer(json: object, margin: string, unit: string, limited: boolean): string {
  const inner = margin + unit;
  const colon = unit === "" ? ":" : ": ";
  const isArray = Array.isArray(json);
  let text = "";
  const append = (member: JsonInput | undefined, name: string | number) => {
    if (member === undefined) return;
    const label = typeof name === "string" ? inner + quoteJson(name) + colon : inner;
    text += (text === "" ? label : `,${label}`) + write(member, inner, unit, limited);
    if (limited) checkStringLength(text.length);
  };
  if (isArray || json instanceof Map) (json as JsonInput[]).forEach(append);
  else for (const name in json) append((json as Record<string, JsonInput>)[name], name);
  if (text !== "") text += margin;
  return isArray ? `[${text}]` : `{${text}}`;
}

function quoteJson(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(
    UNSAFE_IN_HTML,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
