// Reads the keys of a connection block. No message quotes one.
import { createPrivateKey, type KeyObject } from "node:crypto";
import ssh2, { type ParsedKey } from "ssh2";
import { strings, uint32 } from "./wire.ts";

export type Key = ParsedKey;

export interface Certificate {
  readonly type: string;
  readonly bytes: Buffer;
}

export function readPrivateKey(text: string, argument: string): Key {
  const key = parsed(text) ?? parsed(fromPkcs8(text));
  if (key?.isPrivateKey()) return key;
  throw new Error(
    `The connection's "${argument}" is not a private key without a passphrase. ` +
      "Give the key's text, as file() reads it, or add the key to an agent.",
  );
}

/** One to a line. */
export function readHostKeys(text: string, argument: string): Key[] {
  const keys = text
    .trim()
    .split(/\s*\n\s*/)
    .map(parsed);
  if (keys.every((key) => key !== undefined)) return keys;
  throw new Error(`The connection's "${argument}" is not a public key. Give one such as "ssh-ed25519 AAAA...".`);
}

export function readCertificate(text: string, argument: string): Certificate {
  const [, type, base64] = /^\s*(\S+-cert-v01@openssh\.com)\s+(\S+)/.exec(text) ?? [];
  if (type && base64) return { type, bytes: Buffer.from(base64, "base64") };
  throw new Error(`The connection's "${argument}" is not an OpenSSH certificate. Give the text of its -cert.pub file.`);
}

export function parsed(text: string): Key | undefined {
  const key = ssh2.utils.parseKey(text);
  return key instanceof Error ? undefined : key;
}

/** In a form that the library reads; empty if the text is no key. The tls provider writes Ed25519 keys as PKCS #8. */
function fromPkcs8(text: string): string {
  try {
    const key = createPrivateKey(text);
    if (key.asymmetricKeyType === "ed25519") return openSshForm(key);
    return key.export({ format: "pem", type: key.asymmetricKeyType === "rsa" ? "pkcs1" : "sec1" }).toString();
  } catch {
    return "";
  }
}

/** As OpenSSH's PROTOCOL.key describes it. */
function openSshForm(key: KeyObject): string {
  const { d = "", x = "" } = key.export({ format: "jwk" });
  const [seed, point] = [Buffer.from(d, "base64url"), Buffer.from(x, "base64url")];
  const publicPart = strings("ssh-ed25519", point);
  const secret = Buffer.concat([uint32(0), uint32(0), publicPart, strings(Buffer.concat([seed, point]), "")]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7].slice(0, -secret.length & 7));
  const header = [Buffer.from("openssh-key-v1\0"), strings("none", "none", ""), uint32(1)];
  const body = Buffer.concat([...header, strings(publicPart, Buffer.concat([secret, padding]))]).toString("base64");
  const label = "OPENSSH PRIVATE KEY";
  return `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----`;
}
