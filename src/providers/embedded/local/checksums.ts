import { createHash } from "node:crypto";
import { Shapes } from "../define/shapes.ts";

const checksum = (how: string) =>
  ({ shape: Shapes.string, computed: true, description: `The content's ${how}.` }) as const;

export const CHECKSUMS = {
  id: checksum("SHA-1, in hexadecimal"),
  content_md5: checksum("MD5, in hexadecimal"),
  content_sha1: checksum("SHA-1, in hexadecimal"),
  content_sha256: checksum("SHA-256, in hexadecimal"),
  content_sha512: checksum("SHA-512, in hexadecimal"),
  content_base64sha256: checksum("SHA-256, in base64"),
  content_base64sha512: checksum("SHA-512, in base64"),
};

export function idOf(content: Buffer): string {
  return createHash("sha1").update(content).digest("hex");
}

export function checksumsOf(content: Buffer): Record<keyof typeof CHECKSUMS, string> {
  const digest = (algorithm: string) => createHash(algorithm).update(content).digest();
  const [id, sha256, sha512] = [idOf(content), digest("sha256"), digest("sha512")];
  return {
    id,
    content_md5: digest("md5").toString("hex"),
    content_sha1: id,
    content_sha256: sha256.toString("hex"),
    content_sha512: sha512.toString("hex"),
    content_base64sha256: sha256.toString("base64"),
    content_base64sha512: sha512.toString("base64"),
  };
}
