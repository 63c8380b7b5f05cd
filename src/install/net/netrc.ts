import os from "node:os";
import path from "node:path";
import { unescape } from "node:querystring";
import { readTextIfPresent } from "../files.ts";
import type { Environment } from "../settings/locations.ts";

/** The Authorization header that a URL's own user and password, or else the .netrc file, give. */
export function basicAuthorization(url: URL, env: Environment): string | undefined {
  const written = url.username && [url.username, url.password].map((part) => unescape(part)).join(":");
  const pair = written || netrcLogin(url, env);
  return pair && `Basic ${Buffer.from(pair).toString("base64")}`;
}

/** A "default" entry is left out: it would hand a password to whichever host a module names. */
function netrcLogin({ host, hostname }: URL, env: Environment): string | undefined {
  const usual = path.join(env.HOME || os.homedir(), process.platform === "win32" ? "_netrc" : ".netrc");
  const words = (readTextIfPresent(env.NETRC || usual) ?? "").replace(/^\s*#.*/gm, "").match(/\S+/g) ?? [];
  const entries: Map<string, string | undefined>[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (word === "machine" || word === "default") entries.push(new Map());
    if (["machine", "login", "password", "account"].includes(word)) entries.at(-1)?.set(word, words[++at]);
  }
  const entry = entries.find((fields) => [host, hostname].includes(fields.get("machine") ?? ""));
  return entry && `${entry.get("login") ?? ""}:${entry.get("password") ?? ""}`;
}
