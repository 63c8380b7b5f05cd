import { Values } from "../../values/construct.ts";
import { type Type, Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { defineFunction } from "./define.ts";
import { compilePattern, type Match, matchesOf, type Pattern } from "./pattern.ts";
import { limitLength, limitSize, refuse, refuseCall } from "./refusal.ts";
import { countOccurrences } from "./text-search.ts";

export const regex = defineFunction({
  description:
    "Gives the first match of an RE2 pattern: the matched text, or a tuple of its unnamed groups, or an object of its named groups. No match is an error.",
  params: { pattern: Types.string, text: Types.string },
  returns: Types.dynamic,
  unknownType: unknownMatchType,
  run({ pattern, text }) {
    const compiled = compileForCaptures(pattern);
    const [match] = matchesOf(compiled, text);
    if (!match) refuseCall("found no match. To test for one, use can(regex(...)) or regexall()");
    return matchValue(compiled, match);
  },
});

export const regexall = defineFunction({
  description: "Gives a list of all the matches of an RE2 pattern, each in the form that `regex` gives.",
  params: { pattern: Types.string, text: Types.string },
  returns: Types.list(Types.dynamic),
  unknownType: (pattern) => Types.list(unknownMatchType(pattern)),
  run({ pattern, text }) {
    const compiled = compileForCaptures(pattern);
    const items: Value[] = [];
    for (const match of matchesOf(compiled, text)) limitSize(items.push(matchValue(compiled, match)));
    return Values.list(matchType(compiled), items);
  },
});

export const replace = defineFunction({
  description:
    "Replaces every occurrence of a substring. Between slashes it is an RE2 pattern, and the replacement may use `$1` or `$name`.",
  params: { text: Types.string, search: Types.string, replacement: Types.string },
  returns: Types.string,
  run({ text, search, replacement }) {
    if (search.length > 1 && search.startsWith("/") && search.endsWith("/")) {
      return replaceMatches(text, compilePattern(search.slice(1, -1), "search"), replacement);
    }
    const growth = replacement.length - search.length;
    if (growth > 0) limitLength(text.length + growth * countOccurrences(text, search));
    return text.replaceAll(search === "" ? /(?:)/gu : search, () => replacement);
  },
});

function compileForCaptures(source: string): Pattern {
  const pattern = compilePattern(source, "pattern");
  if (pattern.names.includes("") && pattern.names.some((name) => name !== "")) {
    refuse("pattern", "must not mix named and unnamed groups. Write (?:...) for a group that need not capture");
  }
  return pattern;
}

function unknownMatchType(pattern: Value): Type {
  return pattern.kind === "string" ? matchType(compileForCaptures(pattern.value)) : Types.dynamic;
}

function matchType(pattern: Pattern): Type {
  return matchValue(pattern, { start: 0, end: 0, group: () => null }).type;
}

function matchValue({ names }: Pattern, match: Match): Value {
  const group = (number: number) => {
    const text = match.group(number);
    return text === null ? Values.null(Types.string) : Values.string(text);
  };
  if (names.length === 0) return group(0);
  if (names[0] === "") return Values.tuple(names.map((_, index) => group(index + 1)));
  return Values.object(new Map(names.map((name, index) => [name, group(index + 1)])));
}

function replaceMatches(text: string, pattern: Pattern, replacement: string): string {
  // At the top of the file, its Unicode classes would cost every command a millisecond.
  const reference = /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;
  let result = "";
  let copied = 0;
  for (const match of matchesOf(pattern, text)) {
    let length = result.length;
    const expanded = replacement.replace(reference, (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      const part = name === undefined ? "$" : groupByName(pattern, match, name);
      limitLength((length += part.length));
      return part;
    });
    result += text.slice(copied, match.start) + expanded;
    limitLength(result.length);
    copied = match.end;
  }
  return result + text.slice(copied);
}

/** Empty if there is no such group, or it took no part in the match. */
function groupByName({ names }: Pattern, match: Match, reference: string): string {
  if (/^(0|[1-9]\d*)$/.test(reference))
    return (Number(reference) <= names.length && match.group(Number(reference))) || "";
  const texts = names.map((name, index) => (name === reference ? match.group(index + 1) : null));
  return texts.find((text) => text !== null) ?? "";
}
