// State formats 1 to 3, from before Terraform 0.12. Their attributes are flat strings, which the provider upgrades.
import { parseProviderConfig } from "../addresses/parse.ts";
import { formatObject, type InstanceAddress, type ModuleAddress } from "../addresses/resource.ts";
import { impliedValue, valueFromJson } from "../values/json-codec.ts";
import { stringifyJson } from "../values/json.ts";
import { Types } from "../values/types.ts";
import { type Fields, FormatError } from "./fields.ts";
import type { State, StoredObject, StoredOutput } from "./model.ts";

export function readLegacyState(file: Fields, version: number): State {
  const objects = new Map<string, StoredObject>();
  const outputs = new Map<string, StoredOutput>();
  for (const module of file.objects("modules")) {
    const [, ...path] = module.strings("path");
    const moduleAddress = path.map((name) => ({ name, key: undefined }));
    const resources = module.object("resources");
    for (const key of resources.members.keys()) {
      for (const stored of readResource(resources.object(key), instanceAddress(moduleAddress, key), version)) {
        objects.set(formatObject(stored.address), stored);
      }
    }
    if (path.length > 0) continue;
    const stored = module.object("outputs");
    for (const name of stored.members.keys()) outputs.set(name, readOutput(stored, name, version));
  }
  return { lineage: file.string("lineage"), serial: file.count("serial"), objects, outputs, checks: [] };
}

function instanceAddress(module: ModuleAddress, text: string): InstanceAddress {
  const [, data, type, name, index] = /^(data\.)?([^.]+)\.([^.]+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (!type || !name) throw new FormatError(`"${text}" is not the name of a resource`);
  return { module, mode: data ? "data" : "managed", type, name, key: index === undefined ? undefined : Number(index) };
}

function readResource(resource: Fields, address: InstanceAddress, version: number): StoredObject[] {
  const written = resource.optionalString("provider") ?? address.type.split("_")[0]!;
  const provider = parseProviderConfig(/(^|\.)provider\./.test(written) ? written : `provider.${written}`);
  const read = (object: Fields, deposed: string | undefined): StoredObject => {
    const meta = new Map(object.object("meta").members);
    const schemaVersion = Number(meta.get("schema_version") ?? 0);
    if (!Number.isSafeInteger(schemaVersion)) throw new FormatError('"schema_version" is not a whole number');
    meta.delete("schema_version");
    const attributes = object.stringMap("attributes");
    if (!attributes.has("id") && object.string("id")) attributes.set("id", object.string("id"));
    return {
      address: { ...address, deposed },
      provider,
      tainted: object.flag("tainted"),
      schemaVersion,
      attributes: undefined,
      flatAttributes: version < 3 ? withMapCounts(attributes) : attributes,
      sensitivePaths: [],
      private: meta.size > 0 ? Buffer.from(stringifyJson(meta)).toString("base64") : undefined,
      dependencies: [],
      createBeforeDestroy: false,
    };
  };
  const current = resource.json("primary") === undefined ? [] : [read(resource.object("primary"), undefined)];
  const deposed = resource.objects("deposed").map((object, i) => read(object, (i + 1).toString(16).padStart(8, "0")));
  return [...current, ...deposed];
}

/** Before format 3 a map's size was kept under "#", as a list's is. Only its keys tell it from a list. */
function withMapCounts(attributes: ReadonlyMap<string, string>): Map<string, string> {
  const maps = new Set<string>();
  const filled = new Set<string>();
  for (const key of attributes.keys()) {
    const steps = key.split(".");
    for (let depth = 1; depth < steps.length && steps[depth] !== "#"; depth++) {
      const count = `${steps.slice(0, depth).join(".")}.#`;
      filled.add(count);
      if (!/^\d+$/.test(steps[depth]!)) maps.add(count);
    }
  }
  const kept = [...attributes].filter(([key]) => !key.endsWith(".#") || filled.has(key));
  return new Map(kept.map(([key, value]) => [maps.has(key) ? `${key.slice(0, -1)}%` : key, value]));
}

function readOutput(outputs: Fields, name: string, version: number): StoredOutput {
  if (version === 1) return { value: impliedValue(outputs.string(name)), sensitive: false };
  const output = outputs.object(name);
  const json = output.json("value") ?? null;
  const items = json instanceof Map ? [...json.values()] : json;
  const ofStrings = Array.isArray(items) && items.every((item) => typeof item === "string");
  const collection = json instanceof Map ? Types.map : Types.list;
  const value = ofStrings ? valueFromJson(json, collection(Types.string)) : impliedValue(json);
  return { value, sensitive: output.flag("sensitive") };
}
