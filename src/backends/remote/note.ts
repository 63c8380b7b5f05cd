// A version's note, as one value for any store's metadata: `v=1&serial=7&resources=3&who=…&command=…&md5=…`.
import { createHash } from "node:crypto";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.ts";
import type { WriteNote } from "../backend.ts";

/** Letters only: Azure allows no dash in a name, and some proxies drop headers with an underscore. */
export const NOTE_KEY = "terranenote";

export function md5Of(bytes: Uint8Array | string, encoding: "hex" | "base64" = "hex"): string {
  return createHash("md5").update(bytes).digest(encoding);
}

export function formatNote({ serial, resources, who, command }: WriteNote, bytes: Uint8Array): string {
  const fields = { v: "1", serial: `${serial}`, resources: `${resources}`, who, command, md5: md5Of(bytes) };
  return new URLSearchParams(fields).toString();
}

/** Other tools may carry metadata over to what they write, so a note about other bytes than `md5`'s is none. */
export function parseNote(text: unknown, md5?: string): WriteNote | undefined {
  const { v, serial, resources, who = "", command = "", ...rest } = Object.fromEntries(new URLSearchParams(`${text}`));
  if (v !== "1" || (md5 !== undefined && md5 !== rest.md5)) return undefined;
  return { serial: Number(serial), resources: Number(resources), who, command };
}

export function noHistoryWarning(cause: string, remedy: string): Diagnostic {
  return warning(
    "Versioning is off",
    `${cause}, so a state that is overwritten or deleted cannot be restored. ${remedy}`,
  );
}
