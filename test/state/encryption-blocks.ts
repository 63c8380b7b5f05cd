import { fileURLToPath } from "node:url";

const PROGRAM = [process.execPath, fileURLToPath(new URL("key-program.mjs", import.meta.url))];

export const keyCommand = (...args) => JSON.stringify([...PROGRAM, ...args]);

export const encryptionBlock = (...parts) => `terraform {\n  encryption {\n${parts.join("\n")}\n  }\n}\n`;

/** A key provider and a method that uses it, both called `name`. */
export const method = (name, type, settings) => `
  key_provider "${type}" "${name}" {\n${settings}\n}
  method "aes_gcm" "${name}" { keys = key_provider.${type}.${name} }`;

export const passphrase = (name, text = `the passphrase called ${name}`) =>
  method(name, "pbkdf2", `passphrase = "${text}"\niterations = 200000\nhash_function = "sha256"`);

/** Needs no derivation, so it is quick. */
export const fixedKey = (name, byte) =>
  `method "aes_gcm" "${name}" {\n keys = { encryption_key = [for _ in range(32) : ${byte}], decryption_key = [for _ in range(32) : ${byte}] }\n}`;

export const target = (type, first, fallback) =>
  `${type} {\n method = method.${first}\n${fallback ? `fallback { method = method.${fallback} }\n` : ""}}`;
