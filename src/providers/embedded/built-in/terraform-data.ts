import { randomUUID } from "node:crypto";
import { Values } from "../../../values/construct.ts";
import { impliedValue } from "../../../values/json-codec.ts";
import { defineResource } from "../define/definition.ts";
import { anyShape, Shapes } from "../define/shapes.ts";

export const terraformData = defineResource({
  description: "Keeps a value in the state, and gives provisioners and replacements something to hang on.",
  attributes: {
    id: { shape: Shapes.string, computed: true, stable: true, neverNull: true, description: "A random UUID." },
    input: { shape: anyShape, optional: true, description: "The value to keep." },
    output: { shape: anyShape, computed: true, description: "The value of input, once it is applied." },
    triggers_replace: {
      shape: anyShape,
      optional: true,
      forcesReplacement: true,
      description: "A value whose change replaces the resource.",
    },
  },
  plan({ prior, planned: { input }, changes }) {
    const isNew = !prior || changes("triggers_replace");
    if (!isNew && !changes("input")) return undefined;
    return { output: isNew && input.kind === "null" ? input : Values.unknown(input.type) };
  },
  create: ({ input }) => ({ id: randomUUID(), output: input }),
  update: ({ input }) => ({ output: input }),
  import: (id) => ({ id }),
  move({ provider, type, attributes }) {
    if (type !== "null_resource" || !provider.endsWith("/hashicorp/null")) return undefined;
    const id = attributes.get("id");
    return {
      id: typeof id === "string" ? id : null,
      triggers_replace: impliedValue(attributes.get("triggers") ?? null),
    };
  },
});
