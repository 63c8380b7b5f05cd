import { mapEntries } from "../../values/key-order.ts";
import { remembered } from "../../values/remembered.ts";
import type { BlockSchema, NestedBlockSchema } from "../../values/schema.ts";

/**
 * The blocks that may be written in a body. Providers built on the legacy SDK present some of theirs as attributes that
 * are lists or sets of objects, and those may be written either way.
 */
export const blockTypesOf = remembered((schema: BlockSchema): BlockSchema["blocks"] =>
  isFromNewerSdk(schema) ? schema.blocks : new Map([...schema.blocks, ...attributesAsBlocks(schema)]),
);

function* attributesAsBlocks(schema: BlockSchema): Iterable<[string, NestedBlockSchema]> {
  for (const [name, { type }] of schema.attributes) {
    if ((type.kind !== "list" && type.kind !== "set") || type.element.kind !== "object") continue;
    const attributes = mapEntries(type.element.attributes, (member) => ({ type: member, optional: true }));
    yield [name, { nesting: type.kind, block: { attributes, blocks: new Map() } }];
  }
}

/** The legacy SDK has no nested attributes, and no blocks that form a map or a group. */
function isFromNewerSdk({ attributes, blocks }: BlockSchema): boolean {
  return (
    [...attributes.values()].some(({ nested }) => nested) ||
    [...blocks.values()].some(({ nesting, block }) => nesting === "map" || nesting === "group" || isFromNewerSdk(block))
  );
}
