import { type Json, parseJson, stringifyJson } from "../values/json.ts";

/** What a lock says about its holder, with the peers' names. */
export interface LockInfo {
  readonly ID: string;
  readonly Operation: string;
  /** Free text. Ours names the process, so that another one can tell whether it is alive. */
  readonly Info: string;
  /** `user@host`. */
  readonly Who: string;
  readonly Version: string;
  /** RFC 3339, without trailing zeros in the fraction. */
  readonly Created: string;
  readonly Path: string;
}

const FIELDS = ["ID", "Operation", "Info", "Who", "Version", "Created", "Path"] as const;

/** Byte for byte as the peers encode it: with DynamoDB, they unlock only what equals their own encoding. */
export function formatLockInfo(info: LockInfo): string {
  return stringifyJson(new Map(FIELDS.map((field) => [field, info[field]])));
}

/** Undefined for text that is not lock information. Missing fields are empty. */
export function parseLockInfo(text: string): LockInfo | undefined {
  let json: Json;
  try {
    json = parseJson(text);
  } catch {
    return undefined;
  }
  if (!(json instanceof Map)) return undefined;
  const field = (name: keyof LockInfo): string => (typeof json.get(name) === "string" ? json.get(name) : "");
  return {
    ID: field("ID"),
    Operation: field("Operation"),
    Info: field("Info"),
    Who: field("Who"),
    Version: field("Version"),
    Created: field("Created"),
    Path: field("Path"),
  };
}
