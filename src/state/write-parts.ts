// The parts of a state as JSON text, shared by the state file and the journal. Text is remembered for each immutable
// part, so a snapshot or a comparison encodes only what changed.
import { formatProviderConfig } from "../addresses/provider.ts";
import { typeToJson, valueToJson } from "../values/json-codec.ts";
import { stringifyJson } from "../values/json.ts";
import { compareStrings, inKeyOrder } from "../values/key-order.ts";
import type { CheckResult, StoredObject, StoredOutput } from "./model.ts";
import { pathToJson } from "./paths.ts";

function remembered<Part extends object>(write: (part: Part) => string): (part: Part) => string {
  const texts = new WeakMap<Part, string>();
  return (part) => {
    let text = texts.get(part);
    if (text === undefined) texts.set(part, (text = write(part)));
    return text;
  };
}

// Declarations hold only identifiers and dots, which need none of Go's escapes.
const dependenciesText = remembered((names: readonly string[]) => JSON.stringify(names));

export const providerText = remembered((provider: StoredObject["provider"]) =>
  stringifyJson(formatProviderConfig(provider)),
);

/** An item of a resource's `instances`. */
export const instanceText = remembered((stored: StoredObject) => {
  const { address, provider, flatAttributes, identity, dependencies } = stored;
  const head = stringifyJson({
    index_key: address.key,
    status: stored.tainted ? "tainted" : undefined,
    deposed: address.deposed,
    provider: provider.key === undefined ? undefined : formatProviderConfig(provider),
    schema_version: stored.schemaVersion,
    attributes: stored.attributes,
    attributes_flat: flatAttributes && inKeyOrder(flatAttributes),
  });
  const paths = stored.sensitivePaths.map((path) => stringifyJson(pathToJson(path))).sort(compareStrings);
  let text = `${head.slice(0, -1)},"sensitive_attributes":[${paths.join(",")}]`;
  if (identity) text += `,"identity_schema_version":${identity.version},"identity":${stringifyJson(identity.json)}`;
  if (stored.private) text += `,"private":${stringifyJson(stored.private)}`;
  if (dependencies.length > 0) text += `,"dependencies":${dependenciesText(dependencies)}`;
  if (stored.createBeforeDestroy) text += ',"create_before_destroy":true';
  return `${text}}`;
});

export const outputText = remembered(({ value, sensitive, deprecated }: StoredOutput) =>
  stringifyJson({
    value: valueToJson(value, value.type),
    type: typeToJson(value.type),
    sensitive: sensitive || undefined,
    deprecated,
  }),
);

/** In a fixed order, where the peers' is random. */
export const checksText = remembered((checks: readonly CheckResult[]) => {
  const results = checks
    .toSorted((a, b) => compareStrings(a.kind, b.kind) || compareStrings(a.declaration, b.declaration))
    .map(({ kind, declaration, status, instances }) => ({
      object_kind: kind,
      config_addr: declaration,
      status,
      objects: nullIfEmpty(
        instances
          .toSorted((a, b) => compareStrings(a.address, b.address))
          .map(({ address, status, messages }) => ({
            object_addr: address,
            status,
            failure_messages: nullIfEmpty(messages) ?? undefined,
          })),
      ),
    }));
  return stringifyJson(nullIfEmpty(results));
});

function nullIfEmpty<T>(items: readonly T[]): readonly T[] | null {
  return items.length === 0 ? null : items;
}
