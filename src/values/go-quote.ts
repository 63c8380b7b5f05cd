const NOT_PLAIN_ASCII = /[^ !#-[\]-~]/;
const SHORT_ESCAPES = new Map([...'\x07\b\f\n\r\t\v"\\'].map((character, i) => [character, 'abfnrtv"\\'[i]]));

/** A string as Go's `%q` writes it. */
export function goQuote(text: string): string {
  return `"${NOT_PLAIN_ASCII.test(text) ? text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, escape) : text}"`;
}

function escape(character: string): string {
  const short = SHORT_ESCAPES.get(character);
  if (short) return `\\${short}`;
  const code = character.codePointAt(0)!;
  const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${letter}${code.toString(16).padStart(width, "0")}`;
}
