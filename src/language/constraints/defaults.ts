import { isMapping, isSequence, Values } from "../../values/construct.ts";
import { ConversionError, convert } from "../../values/convert.ts";
import { copyEntries } from "../../values/key-order.ts";
import { mark } from "../../values/marks.ts";
import { refineNotNull } from "../../values/refinements.ts";
import { hasDynamic } from "../../values/type-relations.ts";
import type { Type } from "../../values/types.ts";
import { unify } from "../../values/unify.ts";
import type { MappingValue, SequenceValue, Value } from "../../values/value.ts";
import { childValues } from "../../values/walk.ts";

export interface TypeConstraint {
  readonly type: Type;
  /** Present only if some optional attribute inside has a default. */
  readonly defaults?: Defaults | undefined;
}

interface Defaults {
  readonly element?: TypeConstraint;
  /** A tuple's elements or an object's attributes that have defaults inside them. */
  readonly members?: ReadonlyMap<string | number, TypeConstraint>;
  /** What an object's absent or null attributes become. */
  readonly values?: ReadonlyMap<string, Value>;
}

/** Fills in defaults, ahead of conversion. A value of the wrong shape is left for the conversion to refuse. */
export function applyDefaults(value: Value, { type, defaults }: TypeConstraint): Value {
  if (!defaults || (!isSequence(value) && !isMapping(value))) return value;
  const filled = isSequence(value) ? fillSequence(value, defaults) : fillMapping(value, defaults);
  if (filled === undefined) return value;
  // Otherwise the conversion that follows gives the same result from the tuple or object.
  const kindMatters = value.kind === "set" || hasDynamic(type);
  return mark(kindMatters ? restoreKind(filled, value.kind) : filled, value.marks);
}

function fillChild(child: Value, key: string | number, defaults: Defaults): Value {
  const constraint = defaults.element ?? defaults.members?.get(key);
  return constraint ? applyDefaults(child, constraint) : child;
}

/** Undefined if nothing changes. */
function fillSequence({ items }: SequenceValue, defaults: Defaults): Value | undefined {
  const filled = items.map((item, i) => fillChild(item, i, defaults));
  return filled.every((item, i) => item === items[i]) ? undefined : Values.tuple(filled);
}

function fillMapping({ entries }: MappingValue, defaults: Defaults): Value | undefined {
  let filled: Map<string, Value> | undefined;
  entries.forEach((child, key) => {
    const changed = fillChild(child, key, defaults);
    if (changed !== child) (filled ??= copyEntries(entries)).set(key, changed);
  });
  defaults.values?.forEach((fallback, name) => {
    const given = entries.get(name);
    if (given === undefined || given.kind === "null") (filled ??= copyEntries(entries)).set(name, fallback);
    else if (given.kind === "unknown" && fallback.kind !== "null")
      (filled ??= copyEntries(entries)).set(name, refineNotNull(given));
  });
  return filled && Values.object(filled);
}

/** Makes a collection of the tuple or object again, if its members still have a type in common. */
function restoreKind(filled: Value, kind: (SequenceValue | MappingValue)["kind"]): Value {
  if (kind === "tuple" || kind === "object") return filled;
  const element = unify(childValues(filled).map((child) => child.type));
  try {
    return element ? convert(filled, { kind, element }) : filled;
  } catch (caught) {
    if (caught instanceof ConversionError) return filled;
    throw caught;
  }
}
