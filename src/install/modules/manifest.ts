// .terraform/modules/modules.json, which says where each module call's files are. The format is the peers'.
import path from "node:path";
import * as z from "zod/mini";
import { allowsModule, parseConstraints } from "../../addresses/constraints.ts";
import { parseVersion } from "../../addresses/version.ts";
import { compareStrings } from "../../values/key-order.ts";
import { readTextIfPresent, replaceFile } from "../files.ts";
import { readJson } from "../json.ts";
import { isRecordOf, type ModuleSource, withoutSecrets } from "./source.ts";

const Record = z.object({ Key: z.string(), Source: z.string(), Version: z.optional(z.string()), Dir: z.string() });
const ManifestFile = z.object({ Modules: z.array(Record) });

export type ModuleRecord = z.infer<typeof Record>;

export function modulesDir(dataDir: string): string {
  return path.join(dataDir, "modules");
}

/** By key: the names of the calls, joined with dots. A damaged file counts as empty, which `init` mends. */
export function readManifest(dataDir: string): Map<string, ModuleRecord> {
  const manifest = readJson(ManifestFile, readTextIfPresent(manifestFile(dataDir)) ?? "");
  return new Map(manifest?.Modules.map((record) => [record.Key, record]));
}

export function writeManifest(dataDir: string, records: Iterable<ModuleRecord>): void {
  const Modules = [...records].sort((a, b) => compareStrings(a.Key, b.Key));
  replaceFile(manifestFile(dataDir), JSON.stringify({ Modules }));
}

/** Why what was installed is not what the call asks for now, as a clause. Undefined if it is. */
export function whatChanged(record: ModuleRecord, source: ModuleSource, constraint: string | undefined) {
  if (!isRecordOf(record.Source, source)) {
    return `was installed from "${withoutSecrets(record.Source)}", and its source has changed since`;
  }
  if (constraint === undefined) return undefined;
  const version = parseVersion(record.Version ?? "");
  if (version && allowsModule(parseConstraints(constraint), version)) return undefined;
  return `is installed at version ${record.Version}, which "${constraint}" does not allow`;
}

function manifestFile(dataDir: string): string {
  return path.join(modulesDir(dataDir), "modules.json");
}
