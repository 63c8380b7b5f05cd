// Which secrets a state holds in the clear.
import { BUILT_IN_PROVIDER, providerId } from "../../../addresses/provider.ts";
import { formatObject } from "../../../addresses/resource.ts";
import { decodeStored } from "../../../engine/stored.ts";
import type { ResourceSchema } from "../../../providers/provider.ts";
import { isEnvelope } from "../../../state/encryption/envelope.ts";
import type { StoredObject } from "../../../state/model.ts";
import { objectsIn } from "../../../state/select.ts";
import { impliedValue } from "../../../values/json-codec.ts";
import { inKeyOrder } from "../../../values/key-order.ts";
import { markedPaths } from "../../../values/marks.ts";
import { formatPath, valueAt } from "../../../values/path.ts";
import type { BlockSchema, NestedAttributes } from "../../../values/schema.ts";
import { type Path, SENSITIVE, type Value } from "../../../values/value.ts";
import type { Project } from "../../project.ts";
import { openState, type StateOptions } from "../open.ts";
import { fittingSchemas } from "./schemas.ts";

export interface StoredSecret {
  /** Of an object, or `output.NAME`. */
  readonly address: string;
  readonly path: string;
  /** The argument that would keep it out of the state. */
  readonly writeOnly?: string | undefined;
}

export async function stateSecrets(project: Project, options: StateOptions = {}): Promise<StoredSecret[]> {
  await using opened = await openState(project, {
    ...options,
    operation: "state secrets",
    readOnly: true,
    acceptClear: true,
  });
  const { state, site } = opened;
  if (site.seal.encrypts && isEnvelope((await site.slot.read()).bytes)) return [];
  const objects = objectsIn(state);
  const schemas = await fittingSchemas(project, objects, "The list has only what the state itself marks as sensitive.");
  const outputs = [...inKeyOrder(state.outputs)].filter(([, { sensitive, value }]) => sensitive && !isBlank(value));
  return [
    ...objects.flatMap((stored) => secretsOf(stored, schemas.get(stored))),
    ...outputs.map(([name]) => ({ address: `output.${name}`, path: "value" })),
  ];
}

function secretsOf(stored: StoredObject, schema: ResourceSchema | undefined): StoredSecret[] {
  const value = schema ? decodeStored(stored, schema) : impliedValue(stored.attributes ?? null);
  const marked = schema ? markedPaths(value, SENSITIVE) : stored.sensitivePaths;
  // terraform_data copies its input to its output, without the mark.
  const isBuiltIn = providerId(stored.provider.provider) === providerId(BUILT_IN_PROVIDER);
  const copies = marked.flatMap(([name, ...rest]): Path[] =>
    isBuiltIn && name === "input" ? [["output", ...rest]] : [],
  );
  const paths = new Map([...marked, ...copies].map((path) => [formatPath(path), path]));
  // A key within a secret is part of it.
  const isInner = (path: Path) => path.some((_, length) => paths.has(formatPath(path.slice(0, length))));
  return [...paths]
    .filter(([, path]) => !isInner(path) && !isBlank(valueAt(value, path)))
    .map(([text, path]) => ({
      address: formatObject(stored.address),
      path: text.replace(/^\./, ""),
      writeOnly: schema && writeOnlyTwin(schema.block, path),
    }));
}

function isBlank(value: Value | undefined): boolean {
  if (value?.kind === "string") return value.value === "";
  return value?.kind === "null" || (value !== undefined && "parts" in value && value.parts === 0);
}

/** Providers name it after the plain argument: `password_wo` beside `password`. */
function writeOnlyTwin(block: BlockSchema, path: Path): string | undefined {
  let shape: BlockSchema | NestedAttributes | undefined = block;
  for (const name of path.filter((step) => typeof step === "string")) {
    if (!shape) break;
    if (shape.attributes.get(`${name}_wo`)?.writeOnly) return `${name}_wo`;
    shape = shape.attributes.get(name)?.nested ?? ("blocks" in shape ? shape.blocks.get(name)?.block : undefined);
  }
  return undefined;
}
