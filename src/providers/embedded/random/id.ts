import { randomBytes } from "node:crypto";
import { defineResource } from "../define/definition.ts";
import { Shapes } from "../define/shapes.ts";
import { invalidId } from "../rules.ts";
import { generated, keepers, size } from "./attributes.ts";

export const id = defineResource({
  description: "A random number, for names that must be unique.",
  attributes: {
    keepers,
    byte_length: { ...size(0, "How many bytes to generate."), required: true },
    prefix: { shape: Shapes.string, optional: true, forcesReplacement: true, description: "Starts every form but id." },
    id: generated("The bytes, in URL-safe base64."),
    b64_url: generated("The prefix, then the bytes in URL-safe base64."),
    b64_std: generated("The prefix, then the bytes in base64."),
    hex: generated("The prefix, then the bytes in hexadecimal."),
    dec: generated("The prefix, then the bytes as a decimal number."),
  },
  create: ({ byte_length, prefix }) => formsOf(randomBytes(byte_length), prefix ?? ""),
  import(text) {
    const comma = text.lastIndexOf(",");
    const [prefix, encoded] = [text.slice(0, Math.max(comma, 0)), text.slice(comma + 1)];
    if (!/^[\w-]*$/.test(encoded) || encoded.length % 4 === 1) throw invalidId("B64_URL or PREFIX,B64_URL, unpadded");
    const data = Buffer.from(encoded, "base64url");
    return { ...formsOf(data, prefix, encoded), byte_length: data.length, prefix: prefix || null };
  },
});

function formsOf(data: Buffer, prefix: string, id = data.toString("base64url")) {
  const hex = data.toString("hex");
  return {
    id,
    b64_url: prefix + id,
    b64_std: prefix + data.toString("base64"),
    hex: prefix + hex,
    dec: prefix + BigInt(`0x0${hex}`),
  };
}
