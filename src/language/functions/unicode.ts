// Characters and letter case as the peers see them: by Unicode 15, with one-to-one case mappings.
import { lazy } from "./lazy.ts";

/** Text in which each UTF-16 unit is a character of its own. */
const SIMPLE = /^[\0-\f\x0e-\u02ff]*$/;
const ASCII = /^[\0-\x7f]*$/;

// The pattern of UAX #29, table 1b. Intl.Segmenter joins Indic conjuncts, as Unicode does only since 15.1.
const cluster = lazy(() => {
  const set = String.raw;
  const prepend = set`[\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2\u0d4e\u{110bd}\u{110cd}\u{111c2}\u{111c3}\u{1193f}\u{11941}\u{11a3a}\u{11a84}-\u{11a89}\u{11d46}\u{11f02}]`;
  const extend = set`[\p{Grapheme_Extend}\p{Emoji_Modifier}]`;
  const standalone = set`[\u102b\u102c\u1038\u1062-\u1064\u1067-\u106d\u1083\u1087-\u108c\u108f\u109a-\u109c\u1a61\u1a63\u1a64\uaa7b\uaa7d\u{11720}\u{11721}]`;
  const spacingMark = set`(?!${standalone})[\p{Mc}\u0e33\u0eb3]`;
  const control = set`(?!${prepend}|${extend}|\u200d)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u2065\ufff0-\ufff8\u{e0000}-\u{e0fff}]`;
  const lead = set`[\u1100-\u115f\ua960-\ua97c]`;
  const vowel = set`[\u1160-\u11a7\ud7b0-\ud7c6]`;
  const tail = set`[\u11a8-\u11ff\ud7cb-\ud7fb]`;
  const open = `[${Array.from({ length: 399 }, (_, index) => String.fromCharCode(0xac00 + index * 28)).join("")}]`;
  const hangul = set`${lead}*(?:(?:${vowel}|${open})${vowel}*|[\uac00-\ud7a3])${tail}*|${lead}+|${tail}+`;
  const emoji = set`\p{Extended_Pictographic}(?:${extend}*\u200d\p{Extended_Pictographic})*`;
  const core = set`(?:${hangul}|\p{Regional_Indicator}{2}|${emoji}|(?!${control}).)`;
  return new RegExp(set`\r\n|${control}|${prepend}*${core}(?:${extend}|\u200d|${spacingMark})*`, "gsu");
});

function characters(text: string): string[] {
  return text.match(cluster()) ?? [];
}

export function countCharacters(text: string): number {
  return SIMPLE.test(text) ? text.length : characters(text).length;
}

export function sliceCharacters(text: string, start: number, end?: number): string {
  return SIMPLE.test(text) ? text.slice(start, end) : characters(text).slice(start, end).join("");
}

export function reverseCharacters(text: string): string {
  return characters(text).reverse().join("");
}

export function upperCase(text: string): string {
  return ASCII.test(text) ? text.toUpperCase() : text.replace(/./gsu, upperCodePoint);
}

export function lowerCase(text: string): string {
  return ASCII.test(text) ? text.toLowerCase() : text.replace(/./gsu, lowerCodePoint);
}

/** Letters whose other case came after Unicode 15. */
const CASELESS =
  /[\u019b\u0264\u1c89\u1c8a\ua7cb-\ua7cf\ua7d2-\ua7d5\ua7da-\ua7dc\u{10d50}-\u{10d85}\u{16ea0}-\u{16ed3}]/u;

function upperCodePoint(char: string): string {
  // Greek with iota below: the full mapping has two letters, and the simple one is 8 or 9 places on.
  if (/[\u1f80-\u1f87\u1f90-\u1f97\u1fa0-\u1fa7]/.test(char)) return shifted(char, 8);
  if (/[\u1fb3\u1fc3\u1ff3]/.test(char)) return shifted(char, 9);
  const upper = char.toUpperCase();
  return upper.length === char.length && !CASELESS.test(char) ? upper : char;
}

function lowerCodePoint(char: string): string {
  if (char === "\u0130") return "i";
  return CASELESS.test(char) ? char : char.toLowerCase();
}

/** The form that a code point takes at the start of a word. */
export function titleCodePoint(char: string): string {
  if (/[\u10d0-\u10ff]/.test(char)) return char; // Georgian has capitals only for all-caps text.
  const upper = upperCodePoint(char);
  return /[\u01c4\u01c7\u01ca\u01f1]/.test(upper) ? shifted(upper, 1) : upper; // Digraphs: Ǆ, ǅ, ǆ.
}

function shifted(char: string, places: number): string {
  return String.fromCharCode(char.charCodeAt(0) + places);
}

/** Unicode's White_Space, which unlike JavaScript's `\s` has U+0085 and lacks U+FEFF. */
export const WHITE_SPACE =
  "\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000";
