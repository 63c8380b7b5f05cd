import { Values } from "../../values/construct.ts";
import { emptyValue, impliedType } from "../../values/schema-values.ts";
import type { BlockSchema } from "../../values/schema.ts";
import { hasDynamic } from "../../values/type-relations.ts";
import type { Value } from "../../values/value.ts";
import { mapChildren } from "../../values/walk.ts";

/** The legacy SDK may return null for a list or set of blocks, which a configuration can never give. */
export function withBlocksPresent(object: Value, schema: BlockSchema): Value {
  if (schema.blocks.size === 0) return object;
  return mapChildren(object, (member, name) => {
    const nested = schema.blocks.get(String(name));
    if (nested === undefined || hasDynamic(impliedType(nested.block))) return member;
    const { nesting, block } = nested;
    if (nesting === "single" || nesting === "group") {
      return nesting === "group" && member.kind === "null" ? emptyValue(block) : withBlocksPresent(member, block);
    }
    if (nesting === "map") return member;
    return member.kind === "null"
      ? Values[nesting](impliedType(block), [])
      : mapChildren(member, (element) => withBlocksPresent(element, block));
  });
}
