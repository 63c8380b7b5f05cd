// The plan that follows from a resource's attributes. It is the plugin framework's, so that the two agree.
import { Values } from "../../../values/construct.ts";
import { identical } from "../../../values/equality.ts";
import { sameType } from "../../../values/type-relations.ts";
import type { Path, Value } from "../../../values/value.ts";
import type { ChangeRequest } from "../../provider.ts";
import { type Block, type Entries, entriesOf, plainValue } from "./block.ts";
import { type Attribute, type ResourceDefinition, UNKNOWN } from "./definition.ts";
import { nullableTo } from "./shapes.ts";

export function planResource(
  block: Block<ResourceDefinition>,
  request: ChangeRequest,
): { readonly value: Value; readonly requiresReplace: readonly Path[] } {
  if (request.next.value.kind === "null") return { value: request.next.value, requiresReplace: [] };
  const prior = request.prior.value.kind === "null" ? undefined : entriesOf(request.prior.value);
  const config = entriesOf(request.config);
  const planned = block.withDefaults(entriesOf(request.next.value), config);
  const changes = (name: string) => !prior || !same(prior.get(name)!, planned.get(name)!);
  const { names } = block;

  if (names.some(changes)) {
    block.attributes.forEach((attribute, name) => {
      if (!attribute.computed || config.get(name)!.kind !== "null") return;
      planned.set(name, prior && attribute.stable ? prior.get(name)! : unknownFor(attribute));
    });
  }

  const adjustments = block.definition.plan?.({
    prior: prior ? block.toPlain(prior) : null,
    config: block.toPlain(config, UNKNOWN),
    planned: block.toPlain(planned, UNKNOWN),
    changes,
  });
  for (const name in adjustments) {
    const plain = adjustments[name];
    const attribute = block.attributes.get(name);
    if (!attribute || plain === undefined) continue;
    planned.set(name, plain === UNKNOWN ? unknownFor(attribute) : nullableTo(attribute.shape, plain));
  }

  if (!prior) return { value: Values.orderedObject(planned), requiresReplace: [] };
  const changed = names.filter(changes);
  const replacing = changed.filter((name) => forcesReplacement(block.attributes.get(name)!, name, prior, planned));
  return {
    value: changed.length === 0 ? request.prior.value : Values.orderedObject(planned),
    requiresReplace: replacing.map((name) => [name]),
  };
}

/** An attribute of any type changes also when only its type does. */
function same(a: Value, b: Value): boolean {
  return a === b || (identical(a, b) && sameType(a.type, b.type));
}

function unknownFor({ shape, neverNull }: Attribute): Value {
  return Values.unknown(shape.type, neverNull && { notNull: true });
}

function forcesReplacement(attribute: Attribute, name: string, prior: Entries, planned: Entries): boolean {
  const rule = attribute.forcesReplacement;
  if (typeof rule !== "function") return rule === true;
  return rule(plainValue(attribute, prior.get(name)!, null), plainValue(attribute, planned.get(name)!, UNKNOWN));
}
