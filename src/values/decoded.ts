import { Values } from "./construct.ts";
import { ConversionError } from "./conversion-error.ts";
import { hasDynamic, sameType, withoutOptional } from "./type-relations.ts";
import type { CollectionType, ObjectType, Type } from "./types.ts";
import type { MappingValue, Value } from "./value.ts";

// What decoders share: building a value of a wanted type, which may have `any` in it.

/** The entries must be the type's attributes, in its order. */
export function decodedObject(type: ObjectType, entries: ReadonlyMap<string, Value>): MappingValue {
  return Values.orderedObject(entries, hasDynamic(type) ? undefined : withoutOptional(type));
}

/** The type that a collection's decoded elements share. */
export function decodedElementType({ kind, element }: CollectionType, elements: Iterable<Value>): Type {
  if (!hasDynamic(element)) return withoutOptional(element);
  let shared: Type | undefined;
  for (const { type } of elements) {
    if (type.kind === "dynamic" || sameType(type, (shared ??= type))) continue;
    throw new ConversionError(`all elements of a ${kind} must have the same type`);
  }
  return shared ?? withoutOptional(element);
}
