// Values to and from JSON, YAML and CSV.
import { positionOf } from "../../diagnostics/position.ts";
import { normalize, Values } from "../../values/construct.ts";
import { ConversionError } from "../../values/convert.ts";
import { type Json, JsonSyntaxError, parseJson } from "../../values/json.ts";
import { impliedValue } from "../../values/json-codec.ts";
import { mapEntries } from "../../values/key-order.ts";
import { isNeverNull } from "../../values/refinements.ts";
import { type Type, Types } from "../../values/types.ts";
import { parseCsv } from "./csv.ts";
import { defineFunction } from "./define.ts";
import { jsonText } from "./json-text.ts";
import { anyValue, raw } from "./params.ts";
import { refuse } from "./refusal.ts";
import { readYaml } from "./yaml/read.ts";
import { writeYaml } from "./yaml/write.ts";

export const csvdecode = defineFunction({
  description: "Reads CSV as a list of objects of strings. The first line names the attributes.",
  params: { text: Types.string },
  returns: Types.dynamic,
  run({ text }) {
    const [header, ...rows] = parseCsv(text, "text");
    if (!header) refuse("text", "is empty. It needs at least a line that names the columns");
    const columns = new Map(header.fields.map((name, index) => [normalize(name), index]));
    if (columns.size < header.fields.length) refuse("text", "names a column twice. Give each its own name");
    const type = Types.object(mapEntries(columns, () => Types.string));
    const items = rows.map(({ fields, line }) => {
      if (fields.length !== columns.size) {
        refuse("text", `has ${columns.size} columns in its first line, but ${fields.length} in line ${line()}`);
      }
      const entries = mapEntries(type.attributes, (_, name) => Values.string(fields[columns.get(name)!]!));
      return Values.orderedObject(entries, type);
    });
    return Values.list(type, items);
  },
});

export const jsondecode = defineFunction({
  description: "Reads JSON. Numbers keep all their digits.",
  params: { text: Types.string },
  returns: Types.dynamic,
  mayBeNull: true,
  unknownType: (text) => typeOfJsonStarting((text.kind === "unknown" && text.refinements.prefix) || ""),
  run({ text }) {
    if (text.startsWith("\ufeff")) {
      refuse("text", 'starts with a byte order mark. Remove it with trimprefix(..., "\\uFEFF")');
    }
    try {
      return impliedValue(parseUpToStrayBracket(text));
    } catch (caught) {
      if (caught instanceof ConversionError) refuse("text", `cannot be read: ${caught.message}`);
      if (!(caught instanceof JsonSyntaxError)) throw caught;
      const { line, column } = positionOf({ name: "", text }, caught.offset);
      return refuse("text", `is not valid JSON: at line ${line}, column ${column}, ${caught.message}`);
    }
  },
});

/** The peers stop reading at a closing bracket after the document, so files with one too many are in use. */
function parseUpToStrayBracket(text: string): Json {
  try {
    return parseJson(text);
  } catch (caught) {
    if (!(caught instanceof JsonSyntaxError) || !/[\]}]/.test(text.charAt(caught.offset))) throw caught;
    try {
      return parseJson(text.slice(0, caught.offset));
    } catch {
      throw caught;
    }
  }
}

function typeOfJsonStarting(prefix: string): Type {
  const first = prefix.trim().charAt(0);
  if ("{[n".includes(first)) return Types.dynamic;
  if (first === '"') return Types.string;
  if ("tf".includes(first)) return Types.bool;
  return /[-.\d]/.test(first) ? Types.number : refuse("text", "starts with a character that no JSON starts with");
}

const JSON_OPENINGS: Partial<Record<Type["kind"], string>> = {
  string: '"',
  map: "{",
  object: "{",
  list: "[",
  set: "[",
  tuple: "[",
};

export const jsonencode = defineFunction({
  description: "Writes a value as JSON without spaces, with keys sorted and `<`, `>` and `&` escaped.",
  params: { value: anyValue },
  returns: Types.string,
  run({ value }) {
    if (!value.hasUnknown) return jsonText(value, "value");
    return Values.unknown(Types.string, { prefix: isNeverNull(value) ? JSON_OPENINGS[value.type.kind] : undefined });
  },
});

export const yamldecode = defineFunction({
  description: "Reads one YAML document. Unquoted `yes`, `no`, `on` and `off` are bools, and dates become RFC 3339.",
  params: { text: Types.string },
  returns: Types.dynamic,
  mayBeNull: true,
  run: ({ text }) => readYaml(text),
});

export const yamlencode = defineFunction({
  description: "Writes a value as YAML in block style, with keys sorted and every string quoted.",
  params: { value: raw(Types.dynamic, { allowNull: true, allowDynamic: true }) },
  returns: Types.string,
  needsKnown: true,
  mayBeNull: true,
  run: ({ value }) => writeYaml(value),
});
