// Text to and from Base64, gzip, other character sets and URL escapes.
import { gunzipSync } from "node:zlib";
import { LIMITS } from "../../diagnostics/limits.ts";
import { Types } from "../../values/types.ts";
import { fromBase64, toBase64, utf8Text } from "./bytes.ts";
import { decodeBytes, encodeText } from "./charsets.ts";
import { defineFunction } from "./define.ts";
import { gzip } from "./gzip/gzip.ts";
import { limitLength, refuse } from "./refusal.ts";

export const base64decode = defineFunction({
  description: "Decodes Base64 that holds UTF-8 text.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => utf8Text(fromBase64(text, "text"), "text"),
});

export const base64encode = defineFunction({
  description: "Encodes a string's UTF-8 bytes as Base64.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => toBase64(Buffer.from(text)),
});

export const base64gunzip = defineFunction({
  description: "Decodes Base64 and decompresses the text in it with gzip.",
  params: { text: Types.string },
  returns: Types.string,
  run({ text }) {
    const compressed = fromBase64(text, "text");
    try {
      if (compressed.length > 0) return gunzipSync(compressed, { maxOutputLength: LIMITS.stringLength }).toString();
    } catch (caught) {
      if (caught instanceof RangeError) limitLength(Infinity);
    }
    return refuse("text", "does not hold complete gzip data. Make it with base64gzip()");
  },
});

export const base64gzip = defineFunction({
  description: "Compresses a string with gzip and encodes the result as Base64.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) => toBase64(gzip(Buffer.from(text))),
});

export const textdecodebase64 = defineFunction({
  description: "Decodes Base64 that holds text in a character set, given by its IANA name.",
  params: { text: Types.string, encoding: Types.string },
  returns: Types.string,
  run: ({ text, encoding }) => decodeBytes(fromBase64(text, "text"), encoding),
});

export const textencodebase64 = defineFunction({
  description: "Encodes a string in a character set, given by its IANA name, and the bytes as Base64.",
  params: { text: Types.string, encoding: Types.string },
  returns: Types.string,
  run: ({ text, encoding }) => toBase64(encodeText(text, encoding)),
});

export const urldecode = defineFunction({
  description: "Decodes the `%` escapes of a URL's query, and `+` as a space.",
  params: { text: Types.string },
  returns: Types.string,
  run({ text }) {
    if (/%(?![\da-f]{2})/i.test(text)) refuse("text", "has a % without two hexadecimal digits. Write that one as %25");
    const unescape = (run: string) => Buffer.from(run.replaceAll("%", ""), "hex").toString();
    return text.replaceAll("+", " ").replace(/(?:%..)+/g, unescape);
  },
});

export const urlencode = defineFunction({
  description: "Escapes a string for a URL's query. A space becomes `+`.",
  params: { text: Types.string },
  returns: Types.string,
  run: ({ text }) =>
    encodeURIComponent(text).replace(/%20|[!'()*]/g, (found) =>
      found === "%20" ? "+" : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
    ),
});
