// The data is a nonce, the cipher text and the tag.
import { type CipherGCMTypes, createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { fail } from "../../diagnostics/diagnostic.ts";
import { blockSchema } from "../../values/schema-values.ts";
import { BYTES, bytesAt, KEYS, type MethodType, refuseSetting } from "./parts.ts";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const NONE = Buffer.alloc(0);

export const aesGcm: MethodType = {
  schema: blockSchema({ keys: { type: KEYS, required: true }, aad: { type: BYTES, optional: true } }),

  async encrypt(config, clear) {
    const key = bytesAt(config, "keys", "encryption_key") ?? NONE;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(algorithmOf(key), key, nonce).setAAD(bytesAt(config, "aad") ?? NONE);
    return Buffer.concat([nonce, cipher.update(clear), cipher.final(), cipher.getAuthTag()]);
  },

  async decrypt(config, data) {
    const key = bytesAt(config, "keys", "decryption_key") ?? NONE;
    const [algorithm, aad] = [algorithmOf(key), bytesAt(config, "aad") ?? NONE];
    try {
      const decipher = createDecipheriv(algorithm, key, data.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAAD(aad).setAuthTag(data.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    } catch {
      return fail(
        "Wrong key",
        "The key is not the one that it was encrypted with, or the data has been changed. Check the key; after a " +
          'change of key, give the old method as a "fallback".',
      );
    }
  },
};

function algorithmOf({ length }: Buffer): CipherGCMTypes {
  if (length === 16 || length === 24 || length === 32) return `aes-${length * 8}-gcm` as CipherGCMTypes;
  return refuseSetting(`aes_gcm needs a key of 16, 24 or 32 bytes, and its key provider gives ${length}.`);
}
