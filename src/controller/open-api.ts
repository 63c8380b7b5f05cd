// A provider's schema as a structural OpenAPI schema. Nothing is required in it, since a reference may supply anything.
import type { AttributeSchema, BlockSchema, NestedAttributes, Nesting } from "../values/schema.ts";
import type { Type } from "../values/types.ts";

export interface OpenApi {
  readonly [keyword: string]: unknown;
}

export const ANYTHING: OpenApi = { "x-kubernetes-preserve-unknown-fields": true };

const FROM_SECRET = "Sensitive: give it through spec.refs, from a Secret.";

/** Below `depth` levels of blocks, anything is accepted, and left to the controller to check. */
export function argumentsSchema(shape: BlockSchema | NestedAttributes, depth: number): OpenApi {
  if (depth < 0) return { type: "object", ...ANYTHING };
  const attributes = [...shape.attributes]
    .filter(([, { required, optional }]) => required || optional)
    .map(([name, attribute]) => [name, attributeSchema(attribute, depth)]);
  const blocks = Array.from("blocks" in shape ? shape.blocks : [], ([name, { nesting, block, minItems, maxItems }]) => [
    name,
    {
      description: sentences(minItems && "Required.", block.deprecated && "Deprecated.", block.description),
      ...nestedSchema(nesting, argumentsSchema(block, depth - 1)),
      maxItems: (nesting === "list" || nesting === "set") && maxItems ? maxItems : undefined,
    },
  ]);
  return { type: "object", properties: Object.fromEntries([...attributes, ...blocks]) };
}

function attributeSchema(attribute: AttributeSchema, depth: number): OpenApi {
  const { nested, type, required, deprecated, description } = attribute;
  const isSecret = attribute.sensitive || attribute.writeOnly;
  const schema = nested ? nestedSchema(nested.nesting, argumentsSchema(nested, depth - 1)) : typeSchema(type);
  return {
    description: sentences(required && "Required.", deprecated && "Deprecated.", isSecret && FROM_SECRET, description),
    ...schema,
    // So that the secret is never stored in the object. A rule needs a type; without one, the controller refuses.
    "x-kubernetes-validations": isSecret && schema.type ? [{ rule: "false", message: FROM_SECRET }] : undefined,
  };
}

function nestedSchema(nesting: Nesting, element: OpenApi): OpenApi {
  if (nesting === "single" || nesting === "group") return element;
  return nesting === "map" ? { type: "object", additionalProperties: element } : { type: "array", items: element };
}

function typeSchema(type: Type): OpenApi {
  switch (type.kind) {
    case "string":
    case "number":
      return { type: type.kind };
    case "bool":
      return { type: "boolean" };
    case "list":
    case "set":
    case "map":
      return nestedSchema(type.kind, typeSchema(type.element));
    case "object": {
      const properties = Array.from(type.attributes, ([name, member]) => [name, typeSchema(member)]);
      return { type: "object", properties: Object.fromEntries(properties) };
    }
    case "tuple":
      return { type: "array", items: ANYTHING };
    case "dynamic":
      return ANYTHING;
  }
}

function sentences(...parts: (string | number | false | undefined)[]): string | undefined {
  return parts.filter(Boolean).join(" ").trim() || undefined;
}
