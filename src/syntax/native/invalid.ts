import { fail } from "../../diagnostics/diagnostic.ts";
import type { Range } from "../../diagnostics/source.ts";
import { failUndecodable, undecodableAt } from "../text.ts";

const NO_BITWISE = "There are no bitwise operators.";

const ADVICE: ReadonlyMap<string, string> = new Map([
  [";", "Arguments and blocks end with their line, and items of a list are separated by commas."],
  ["\\", "An expression goes on over several lines only inside brackets: put it in parentheses."],
  ["&", `${NO_BITWISE} Write && for "and".`],
  ["|", `${NO_BITWISE} Write || for "or".`],
  ["^", `${NO_BITWISE} For a power, call pow(base, exponent).`],
  ["~", `${NO_BITWISE} Write ! for "not". A version constraint such as "~> 1.0" goes in quotes.`],
  ["$", 'Outside a string, write an expression without "${" and "}". Names hold letters, digits, "_" and "-".'],
  ["\r", "Lines end with LF or CRLF, not with CR alone. Save the file with one of those."],
  ["\ufeff", "It is a byte order mark, which belongs only at the start of a file. Delete it."],
]);

/** Explains text that is no token of the language. */
export function failInvalid(text: string, range: Range): never {
  if (text.startsWith("/*")) {
    fail("Unclosed comment", 'This comment never ends. Close it with "*/".', { ...range, end: range.start + 2 });
  }
  if (text.startsWith("<<")) {
    fail(
      "Invalid heredoc",
      "A heredoc opens with <<WORD or <<-WORD, without quotes, at the very end of a line.",
      range,
    );
  }
  if (/^['`]/.test(text)) fail("Wrong kind of quotes", 'Strings go in double quotes: write "text".', range);
  if (/^[“”„‘’]/.test(text)) {
    fail("Curly quotes", 'These come from a word processor or a web page. Type straight ones: "text".', range);
  }
  // UTF-16 without a byte order mark reads as UTF-8 with many NULs.
  if (text === "\0" || undecodableAt(text) >= 0) failUndecodable(range.file.name, range);
  return fail("Invalid character", `${describeCharacter(text)} cannot be used here. ${adviceFor(text)}`, range);
}

function describeCharacter(character: string): string {
  const code = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  if (character === "\u00a0") return `A no-break space (${code})`;
  if (/[\p{C}\p{Z}]/u.test(character)) return `The invisible character ${code}`;
  return character > "~" ? `The character "${character}" (${code})` : `The character "${character}"`;
}

function adviceFor(character: string): string {
  if (/\p{Z}/u.test(character)) return "Replace it with an ordinary space.";
  if (/\p{Pd}|−/u.test(character)) return 'Replace it with a plain "-".';
  return ADVICE.get(character) ?? "Delete it, or put the text in double quotes.";
}
