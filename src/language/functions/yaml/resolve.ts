// What a scalar's text means. The rules are the peers' own: YAML 1.1's words, with 1.2's numbers.
import { Values } from "../../../values/construct.ts";
import { convert } from "../../../values/convert.ts";
import { fromBigInt, PRECISION, parseNumber } from "../../../values/number.ts";
import { Types } from "../../../values/types.ts";
import type { Value } from "../../../values/value.ts";
import { isBase64 } from "../bytes.ts";
import { formatTimestamp, timestampOf } from "../timestamp.ts";
import type { TokenKind } from "./scanner.ts";

const meaning = (words: string, value: Value) => words.split("|").map((word) => [word, value] as const);

const WORDS: ReadonlyMap<string, Value> = new Map([
  ...meaning("y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON", Values.bool(true)),
  ...meaning("n|N|no|No|NO|false|False|FALSE|off|Off|OFF", Values.bool(false)),
  ...meaning("|~|null|Null|NULL", Values.dynamicNull),
  ...meaning(".inf|.Inf|.INF|+.inf|+.Inf|+.INF", Values.double(Infinity)),
  ...meaning("-.inf|-.Inf|-.INF", Values.double(-Infinity)),
]);

const TAGS = new Set(["", "bool", "int", "float", "null", "timestamp"]);
const MAY_NOT_BE_TEXT = /^(?:[-+.\d~yYnNtTfFoO]|$)/;
const NUMBER = /^(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?|0o[0-7]+|0x[\da-fA-F]+)$/;
const PREFIXED_INTEGER = /^([-+]?)(0b[01]+|0o[0-7]+|0x[\da-f]+)$/i;
const DATE = /^(\d{4})-(\d\d?)-(\d\d?)(.*)$/s;
const TIME = /^(?:[Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))?$/;

/** A string result says why the scalar has no meaning. `tag` is a standard tag's name, or empty. */
export function resolveScalar(text: string, tag: string, style: TokenKind): Value | string {
  if (tag === "str") return Values.string(text);
  if (tag === "binary") return isBase64(text) ? Values.string(text) : "a !!binary value is not valid Base64";
  if (!TAGS.has(tag)) return "a tag does not apply to a scalar. Remove it";
  if (MAY_NOT_BE_TEXT.test(text)) {
    const value = style === "quoted" ? Values.string(text) : nonText(text, tag);
    if (typeof value === "string") return value;
    if (value) return style === "block" && tag === "" ? convert(value, Types.string) : value;
  }
  if (tag === "null") return Values.dynamicNull;
  return tag === "" ? Values.string(text) : `a value does not fit its !!${tag} tag`;
}

function nonText(text: string, tag: string): Value | string | undefined {
  const word = WORDS.get(text);
  if (word) return word;
  if (/^\.(?:nan|NaN|NAN)$/.test(text) && tag === "") return "a value is NaN, which no number here can be. Quote it";
  if (tag === "int" || tag === "float") return number(text.replaceAll("_", ""));
  if (NUMBER.test(text)) return number(text) ?? "a number is too large. Quote it";
  return tag === "" || tag === "timestamp" ? timestamp(text) : undefined;
}

function number(text: string): Value | undefined {
  const [, sign, digits] = PREFIXED_INTEGER.exec(text) ?? [];
  if (digits === undefined) {
    const parsed = parseNumber(text);
    return parsed === undefined ? undefined : Values.number(parsed);
  }
  const whole = BigInt(digits);
  return whole < 2n ** 64n ? Values.number(fromBigInt(sign === "-" ? -whole : whole, PRECISION.text)) : undefined;
}

/** As RFC 3339 text. A time after "T" has a zone, and one after a space has none. */
function timestamp(text: string): Value | undefined {
  const [, year, month, day, rest] = DATE.exec(text) ?? [];
  const clock = rest === "" ? [] : TIME.exec(rest ?? "");
  if (!clock) return undefined;
  const [, hour = 0, minute = 0, second = 0, zone, sign, offsetHours = 0, offsetMinutes = 0] = clock;
  if (/^[Tt]/.test(rest!) !== (zone !== undefined)) return undefined;
  const offset = (sign === "-" ? -1 : 1) * (Number(offsetHours) * 60 + Number(offsetMinutes));
  const time = timestampOf([year, month, day, hour, minute, second].map(Number), "", offset);
  return time && Values.string(formatTimestamp(time));
}
