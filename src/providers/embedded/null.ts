import { randomBytes } from "node:crypto";
import { defineProvider, defineResource, defineSource } from "./define/definition.ts";
import { Shapes } from "./define/shapes.ts";
import { entriesDiffer } from "./rules.ts";

const strings = Shapes.map(Shapes.string);

const resource = defineResource({
  description: "Has a life cycle and does nothing else.",
  attributes: {
    id: { shape: Shapes.string, computed: true, stable: true, description: "A random number." },
    triggers: {
      shape: strings,
      optional: true,
      forcesReplacement: entriesDiffer,
      description: "A change replaces the resource.",
    },
  },
  create: () => ({ id: randomNumber() }),
});

const dataSource = defineSource({
  description: "Gives back the values that it is given.",
  deprecated: "Use local values or terraform_data instead.",
  attributes: {
    inputs: { shape: strings, optional: true, description: "Values to copy to outputs." },
    outputs: { shape: strings, computed: true, description: "A copy of inputs." },
    random: { shape: Shapes.string, computed: true, description: "A random number, new at every read." },
    has_computed_default: {
      shape: Shapes.string,
      optional: true,
      computed: true,
      description: 'Becomes "default" when it is not set.',
    },
    id: { shape: Shapes.string, computed: true, deprecated: "It means nothing.", description: 'Always "static".' },
  },
  read: ({ inputs, has_computed_default }) => ({
    id: "static",
    outputs: inputs,
    random: randomNumber(),
    has_computed_default: has_computed_default ?? "default",
  }),
});

/** Of 63 bits, in decimal. */
function randomNumber(): string {
  return String(randomBytes(8).readBigUInt64BE() >> 1n);
}

export const provider = () =>
  defineProvider({ resources: { null_resource: resource }, dataSources: { null_data_source: dataSource } });
