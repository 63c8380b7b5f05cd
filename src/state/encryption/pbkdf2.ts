import { pbkdf2 as pbkdf2Callback, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { blockSchema } from "../../values/schema-values.ts";
import { Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { FormatError } from "../fields.ts";
import { fromBase64 } from "./envelope.ts";
import { bytesAt, countAt, KEYS, type KeyProviderType, refuseSetting, textAt } from "./parts.ts";

const derive = promisify(pbkdf2Callback);

const HASHES = ["sha256", "sha512"] as const;
const SHORTEST_PASSPHRASE = 16;
const FEWEST_ITERATIONS = 200_000;
/** The stored count is not authenticated, so a changed one must not keep a command busy for hours. */
const MOST_ITERATIONS = 100_000_000;
const MOST_BYTES = 1024;

export const pbkdf2: KeyProviderType = {
  schema: blockSchema({
    passphrase: { type: Types.string, optional: true },
    chain: { type: KEYS, optional: true },
    key_length: { type: Types.number, optional: true },
    iterations: { type: Types.number, optional: true },
    salt_length: { type: Types.number, optional: true },
    hash_function: { type: Types.string, optional: true },
  }),

  async create(config) {
    const salt = randomBytes(countAt(config, "salt_length", 1, MOST_BYTES) ?? 32);
    const iterations = countAt(config, "iterations", FEWEST_ITERATIONS, MOST_ITERATIONS) ?? 600_000;
    const length = countAt(config, "key_length", 1, MOST_BYTES) ?? 32;
    const hash = textAt(config, "hash_function") ?? "sha512";
    if (!HASHES.some((known) => known === hash)) refuseSetting('"hash_function" must be "sha256" or "sha512".');
    return {
      key: await derive(secretOf(config, "encryption_key"), salt, iterations, length, hash),
      meta: { salt: salt.toString("base64"), iterations, hash_function: hash, key_length: length },
    };
  },

  async recover(config, meta) {
    const [iterations, length] = [meta.count("iterations"), meta.count("key_length")];
    if (iterations < 1 || iterations > MOST_ITERATIONS || length < 1 || length > MOST_BYTES) {
      throw new FormatError('"iterations" or "key_length" is out of range');
    }
    const salt = fromBase64(meta.requiredString("salt"));
    return derive(secretOf(config, "decryption_key"), salt, iterations, length, meta.choice("hash_function", HASHES));
  },
};

function secretOf(config: Value, chainedKey: string): Buffer {
  const passphrase = textAt(config, "passphrase") || undefined;
  const chained = bytesAt(config, "chain", chainedKey);
  if (!passphrase === !chained) refuseSetting('A pbkdf2 key provider needs either a "passphrase" or a "chain".');
  const secret = chained ?? Buffer.from(passphrase!);
  if (secret.length >= SHORTEST_PASSPHRASE) return secret;
  return refuseSetting(`The passphrase is too short. Use at least ${SHORTEST_PASSPHRASE} characters.`);
}
