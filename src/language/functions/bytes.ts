// Between the language's strings and bytes.
import { isUtf8 } from "node:buffer";
import { limitLength, refuse } from "./refusal.ts";

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** Padded, in the standard alphabet; line breaks are ignored. Node alone would skip whatever it cannot read. */
export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && BASE64.test(joined);
}

export function fromBase64(text: string, parameter: string): Buffer {
  if (isBase64(text)) return Buffer.from(text, "base64");
  return refuse(
    parameter,
    'is not valid Base64. It takes letters, digits, "+" and "/", padded with "=" to groups of 4',
  );
}

export function toBase64(bytes: Buffer): string {
  limitLength(Math.ceil(bytes.length / 3) * 4);
  return bytes.toString("base64");
}

export function utf8Text(bytes: Buffer, parameter: string): string {
  if (isUtf8(bytes)) return bytes.toString();
  return refuse(parameter, "does not decode to UTF-8 text, and a string cannot hold other bytes. Keep it in Base64");
}
