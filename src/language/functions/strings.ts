import { Values } from "../../values/construct.ts";
import { Types } from "../../values/types.ts";
import { defineFunction } from "./define.ts";
import { integer, raw, STRING_LIST, stringList, stringsOf } from "./params.ts";
import { limitLength, limitSize, refuse, refuseCall } from "./refusal.ts";
import { countOccurrences, widthAt } from "./text-search.ts";
import {
  countCharacters,
  lowerCase,
  reverseCharacters,
  sliceCharacters,
  titleCodePoint,
  upperCase,
  WHITE_SPACE,
} from "./unicode.ts";

export const chomp = defineFunction({
  description: "Removes all line breaks from the end of a string.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => trimEnd(text, new Set("\r\n")),
});

export const endswith = defineFunction({
  description: "Tells whether a string ends with a suffix.",
  params: { text: Types.string, suffix: Types.string },
  returns: Types.bool,
  run: ({ text, suffix }) => text.endsWith(suffix),
});

export const indent = defineFunction({
  description: "Puts spaces before every line of a string but the first.",
  params: { spaces: integer, text: Types.string },
  returns: Types.string,
  run({ spaces, text }) {
    if (spaces < 0) refuse("spaces", "must not be negative");
    const lines = text.split("\n");
    limitLength(text.length + spaces * Math.max(1, lines.length - 1));
    return lines.join(`\n${" ".repeat(spaces)}`);
  },
});

export const join = defineFunction({
  description: "Joins the strings of one or more lists, with a separator between them.",
  params: { separator: Types.string },
  variadic: { lists: STRING_LIST },
  returns: Types.string,
  needsKnown: true,
  run({ separator, lists }) {
    if (lists.length === 0) refuseCall("needs a list after the separator");
    const parts = lists.flatMap((list, position) => stringsOf(list, "lists", position));
    limitLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
    return parts.join(separator);
  },
});

export const lower = defineFunction({
  description: "Turns every letter of a string to lower case.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => lowerCase(text),
});

export const split = defineFunction({
  description: "Divides a string at each separator. An empty separator divides it into code points.",
  params: { separator: Types.string, text: Types.string },
  returns: STRING_LIST,
  run({ separator, text }) {
    limitSize(countOccurrences(text, separator) + (separator === "" ? -1 : 1));
    return stringList(separator === "" ? [...text] : text.split(separator));
  },
});

export const startswith = defineFunction({
  description: "Tells whether a string starts with a prefix.",
  params: { text: raw(Types.string, { allowUnknown: true }), prefix: Types.string },
  returns: Types.bool,
  run({ text, prefix }) {
    if (text.kind === "string") return text.value.startsWith(prefix);
    const known = (text.kind === "unknown" && text.refinements.prefix) || "";
    const isDecided = Buffer.byteLength(known) >= Buffer.byteLength(prefix);
    return isDecided ? known.startsWith(prefix) : Values.unknown(Types.bool);
  },
});

export const strcontains = defineFunction({
  description: "Tells whether a string contains another.",
  params: { text: Types.string, part: Types.string },
  returns: Types.bool,
  mayBeNull: true,
  run: ({ text, part }) => text.includes(part),
});

export const strrev = defineFunction({
  description: "Reverses the characters of a string.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => reverseCharacters(text),
});

export const substr = defineFunction({
  description:
    "Takes `length` characters of a string from `offset`. A negative offset counts from the end; a length of -1 takes the rest.",
  params: { text: Types.string, offset: integer, length: integer },
  returns: Types.string,
  run({ text, offset, length }) {
    const start = offset < 0 ? Math.max(0, countCharacters(text) + offset) : offset;
    // In the peers a length of 0 takes the rest too, but only after a negative offset.
    const takesRest = length < 0 || (length === 0 && offset < 0);
    return sliceCharacters(text, start, takesRest ? undefined : start + length);
  },
});

export const title = defineFunction({
  description: "Turns the first letter of each word to upper case.",
  params: { text: Types.string },
  returns: Types.string,
  run({ text }) {
    const endsWord = (char: string) => (char < "\x80" ? /\W/.test(char) : WHITE_SPACE.includes(char));
    return text.replace(/./gsu, (char, at: number) => (endsWord(text[at - 1] ?? " ") ? titleCodePoint(char) : char));
  },
});

export const trim = defineFunction({
  description: "Removes any of the given characters from both ends of a string.",
  params: { text: Types.string, characters: Types.string },
  returns: Types.string,
  run: ({ text, characters }) => trimBoth(text, new Set(characters)),
});

export const trimprefix = defineFunction({
  description: "Removes a prefix from the start of a string, if it is there.",
  params: { text: Types.string, prefix: Types.string },
  returns: Types.string,
  run: ({ text, prefix }) => (text.startsWith(prefix) ? text.slice(prefix.length) : text),
});

const SPACES: ReadonlySet<string> = new Set(WHITE_SPACE);

export const trimspace = defineFunction({
  description: "Removes white space from both ends of a string.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => trimBoth(text, SPACES),
});

export const trimsuffix = defineFunction({
  description: "Removes a suffix from the end of a string, if it is there.",
  params: { text: Types.string, suffix: Types.string },
  returns: Types.string,
  run: ({ text, suffix }) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text),
});

export const upper = defineFunction({
  description: "Turns every letter of a string to upper case.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => upperCase(text),
});

function trimBoth(text: string, unwanted: ReadonlySet<string>): string {
  let start = 0;
  for (const char of text) {
    if (!unwanted.has(char)) break;
    start += char.length;
  }
  return trimEnd(text.slice(start), unwanted);
}

function trimEnd(text: string, unwanted: ReadonlySet<string>): string {
  let end = text.length;
  while (end > 0) {
    const width = widthAt(text, end - 2);
    if (!unwanted.has(text.slice(end - width, end))) break;
    end -= width;
  }
  return text.slice(0, end);
}
