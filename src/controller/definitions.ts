import { fail } from "../diagnostics/diagnostic.ts";
import { didYouMean } from "../diagnostics/suggest.ts";
import type { BlockSchema } from "../values/schema.ts";
import { type Kind, VERSION } from "./kinds.ts";
import { ANYTHING, argumentsSchema, type OpenApi } from "./open-api.ts";
import { SPEC_FIELDS } from "./spec.ts";

/** etcd takes 1.5 MB, and a definition is stored with some more than its schema. */
const MOST_SCHEMA_BYTES = 1_000_000;

const TEXT = { type: "string" };
const GENERATION = { type: "integer", format: "int64" };
const READY = '.status.conditions[?(@.type=="Ready")]';

/** The kinds whose types are named, where `*` stands for any text. */
export function selectKinds(kinds: readonly Kind[], patterns: readonly string[]): Kind[] {
  const names = kinds.map(({ type }) => type.name);
  const matchers = patterns.map((pattern) => {
    const literals = pattern.split(/\*+/).map((text) => text.replace(/\W/g, "\\$&"));
    const matcher = new RegExp(`^${literals.join(".*")}$`);
    if (names.some((name) => matcher.test(name))) return matcher;
    const remedy = didYouMean(pattern, names) || " Check the name, and that its provider has a block in this folder.";
    return fail("Unknown resource type", `No provider here has a resource type "${pattern}".${remedy}`);
  });
  return kinds.filter(({ type }) => matchers.some((matcher) => matcher.test(type.name)));
}

export function definitionOf({ type, group, kind, listKind, singular, plural }: Kind): object {
  const { block } = type.schema();
  const values = { description: "The resource's arguments, by the provider's own names.", ...fittingSchema(block) };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, listKind, singular, plural, categories: ["terrane"] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            { name: "Ready", type: "string", jsonPath: `${READY}.status` },
            { name: "Reason", type: "string", jsonPath: `${READY}.reason` },
            { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
          ],
          schema: {
            openAPIV3Schema: {
              type: "object",
              description: `A resource of type ${type.name}. ${block.description ?? ""}`.trim(),
              properties: {
                spec: { type: "object", description: "What is wanted.", properties: { values, ...SPEC_FIELDS } },
                status: statusSchema(block),
              },
            },
          },
        },
      ],
    },
  };
}

/** Some types spell a recursive shape out, in megabytes. Those are described as deep as fits. */
function fittingSchema(block: BlockSchema): OpenApi {
  const fits = (schema: OpenApi) => Buffer.byteLength(JSON.stringify(schema)) <= MOST_SCHEMA_BYTES;
  const whole = argumentsSchema(block, Infinity);
  if (fits(whole)) return whole;
  let depth = 0;
  while (fits(argumentsSchema(block, depth + 1))) depth++;
  return argumentsSchema(block, depth);
}

function statusSchema(block: BlockSchema): OpenApi {
  const computed = [...block.attributes]
    .filter(([, { computed, sensitive }]) => computed && !sensitive)
    .map(([name, { description }]) => [name, { description: description || undefined, ...ANYTHING }]);
  const condition = {
    type: TEXT,
    status: TEXT,
    reason: TEXT,
    message: TEXT,
    observedGeneration: GENERATION,
    lastTransitionTime: { ...TEXT, format: "date-time" },
  };
  return {
    type: "object",
    description: "What the controller last found.",
    properties: {
      observedGeneration: { ...GENERATION, description: "The generation that the conditions are about." },
      conditions: {
        type: "array",
        description: "Ready is True when the resource is as the spec says.",
        items: { type: "object", properties: condition },
      },
      attributes: {
        type: "object",
        description: "The resource's arguments and attributes, without the sensitive ones.",
        properties: Object.fromEntries(computed),
        ...ANYTHING,
      },
    },
  };
}
