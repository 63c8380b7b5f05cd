import { fail } from "../../diagnostics/diagnostic.ts";
import { failUndecodable, undecodableAt } from "../text.ts";
import type { NativeSource } from "./source.ts";
import type { Token } from "./token.ts";

const IN_LINES = /\$\$\{|%%\{/g;
const IN_QUOTES = /\$\$\{|%%\{|\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.?)/gsu;

const SIMPLE: ReadonlyMap<string, string> = new Map([
  ["$${", "${"],
  ["%%{", "%{"],
  ["\\n", "\n"],
  ["\\r", "\r"],
  ["\\t", "\t"],
  ['\\"', '"'],
  ["\\\\", "\\"],
]);

/** What a "text" token stands for. Backslashes are escapes only between quotes. */
export function unescapeText(source: NativeSource, { start, end }: Token, quoted: boolean): string {
  const text = source.text.slice(start, end);
  const undecodable = undecodableAt(text);
  if (undecodable >= 0) {
    const range = source.range(start + undecodable, start + undecodable + 1);
    failUndecodable(range.file.name, range);
  }
  if (!text.includes("\\") && !text.includes("{")) return text;
  return text.replace(quoted ? IN_QUOTES : IN_LINES, (escape, offset: number) => {
    const character = SIMPLE.get(escape) ?? codePointOf(escape);
    const at = start + offset;
    return character ?? fail("Invalid escape sequence", adviceFor(escape), source.range(at, at + escape.length));
  });
}

function codePointOf(escape: string): string | undefined {
  const code = Number.parseInt(escape.slice(2), 16);
  return code < 0xd800 || (code > 0xdfff && code <= 0x10ffff) ? String.fromCodePoint(code) : undefined;
}

function adviceFor(escape: string): string {
  if (escape === "\\$" || escape === "\\%") return 'Write "$${" for a literal "${", and "%%{" for a literal "%{".';
  if (/^\\u/i.test(escape)) {
    return "Write a Unicode character as \\u and four hexadecimal digits, or \\U and eight; surrogates are not allowed.";
  }
  return 'The escapes are \\n, \\r, \\t, \\", \\\\, \\uNNNN and \\UNNNNNNNN. For a backslash itself, write two.';
}
