// Text to and from Base64, gzip, other character sets and URL escapes.
import { Types } from "../../values/types.ts";
import { fromBase64, toBase64, utf8Text } from "./bytes.ts";
import { defineFunction } from "./define.ts";
import { refuse } from "./refusal.ts";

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
