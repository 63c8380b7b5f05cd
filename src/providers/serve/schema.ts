// A defined provider's schema, as the reply to GetProviderSchema. Such a schema has attributes and no nested blocks.

import type { BlockSchema } from "../../values/schema.ts";
import { typeToJsonText } from "../../values/type-json.ts";
import type { getSchema } from "../plugin/messages.ts";
import type { Encodable } from "../plugin/protobuf.ts";
import { ActionSchema, Attribute, Block, Schema, Signature } from "../plugin/schema-messages.ts";
import type { FunctionSignature, ProviderSchema, SchemaKind } from "../provider.ts";

export function encodeSchema(schema: ProviderSchema): Encodable<typeof getSchema.response> {
  const ofKind = (kind: SchemaKind) =>
    schema.typeNames(kind).map((name) => {
      const { version, block } = schema.resource(kind, name)!;
      const encoded = Schema.encode({ version, block: encodeBlock(block) });
      return { name, encoded: kind === "action" ? ActionSchema.encode({ schema: encoded }) : encoded };
    });
  return {
    provider: Schema.encode({ block: encodeBlock(schema.provider) }),
    managed: ofKind("managed"),
    data: ofKind("data"),
    ephemeral: ofKind("ephemeral"),
    action: ofKind("action"),
    functions: [...schema.functions].map(([name, signature]) => ({ name, encoded: encodeSignature(signature) })),
    capabilities: { plansDestroy: schema.plansDestroy, schemaOptional: true },
  };
}

function encodeBlock({ attributes, description, deprecated, deprecationMessage }: BlockSchema): Uint8Array {
  const encoded = [...attributes].map(([name, one]) => {
    return Attribute[6].encode({ ...one, name, type: typeToJsonText(one.type), nested: undefined });
  });
  return Block.encode({ attributes: encoded, description, deprecated, deprecationMessage });
}

function encodeSignature({ summary, description, params, returns }: FunctionSignature): Uint8Array {
  const encoded = params.map((param) => ({ ...param, type: typeToJsonText(param.type) }));
  return Signature.encode({ summary, description, params: encoded, returns: { type: typeToJsonText(returns) } });
}
