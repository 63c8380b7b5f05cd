// Reading what a state holds of a resource: of an earlier schema, or of another type.
import { Values } from "../../../values/construct.ts";
import type { Json } from "../../../values/json.ts";
import { valueFromJson } from "../../../values/json-codec.ts";
import { mapEntries } from "../../../values/key-order.ts";
import type { Value } from "../../../values/value.ts";
import type { MoveRequest, StoredAttributes } from "../../provider.ts";
import type { Block } from "./block.ts";
import type { ResourceDefinition } from "./definition.ts";
import { ProviderError } from "./provider-error.ts";

const UNREADABLE = "The stored object cannot be read";

export async function upgradeStored(block: Block<ResourceDefinition>, stored: StoredAttributes): Promise<Value> {
  const { version = 0, upgrade } = block.definition;
  if (stored.version > version || (stored.version < version && !upgrade)) {
    throw new ProviderError(
      UNREADABLE,
      `It is a ${block.name} of schema version ${stored.version}, and this provider reads version ${version}. ` +
        "Use the version of the provider that wrote it.",
    );
  }
  const attributes = attributesOf(stored);
  const entries = mapEntries(block.attributes, ({ shape }, name) => {
    try {
      return valueFromJson(attributes.get(name) ?? null, shape.type);
    } catch (caught) {
      const detail = `Its "${name}" is invalid: ${(caught as Error).message}. Mend the state, or restore a backup.`;
      throw new ProviderError(UNREADABLE, detail);
    }
  });
  if (stored.version === version || !upgrade) return Values.orderedObject(entries);
  return block.complete(entries, await upgrade(block.toPlain(entries), stored.version));
}

export function moveStored(block: Block<ResourceDefinition>, request: MoveRequest): Value {
  const { sourceProvider: provider, sourceType: type, source } = request;
  const moved = block.definition.move?.({ provider, type, attributes: attributesOf(source) });
  if (moved) return block.complete(undefined, moved);
  throw new ProviderError(
    "The object cannot be moved",
    `A ${type} of ${provider} cannot become a ${block.name}. Remove the moved block, so that the object is replaced.`,
  );
}

function attributesOf({ json }: StoredAttributes): ReadonlyMap<string, Json> {
  if (json instanceof Map) return json;
  throw new ProviderError(
    UNREADABLE,
    "The state has no JSON object for it, as in states from before Terraform 0.12. Apply it once with the version " +
      "of the provider that wrote it.",
  );
}
