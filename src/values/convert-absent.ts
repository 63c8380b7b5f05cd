import { Values } from "./construct.ts";
import { mapEntries } from "./key-order.ts";
import { lengthBetween, lengthRange, refined } from "./refinements.ts";
import { isStructure } from "./type-preference.ts";
import { hasDynamic, isCollectionType, memberTypes, withoutOptional } from "./type-relations.ts";
import { type Type, Types } from "./types.ts";
import { unify } from "./unify.ts";
import type { NullValue, Refinements, UnknownValue, Value } from "./value.ts";

/** Converts a null or an unknown, whose type is known to allow it. The result has no marks. */
export function convertAbsent(value: NullValue | UnknownValue, constraint: Type): Value {
  const type = fillDynamic(withoutOptional(constraint), value.type);
  if (value.kind === "null") return Values.null(type);
  return refined(type, { notNull: value.refinements.notNull, ...lengthAfter(value, type) });
}

function lengthAfter(value: UnknownValue, target: Type): Refinements {
  if (!isCollectionType(target)) return {};
  const size = isStructure(value.type) ? memberTypes(value.type).length : undefined;
  const { min, max } = size === undefined ? lengthRange(value) : { min: size, max: size };
  return lengthBetween(target.kind === "set" ? Math.min(min, 1) : min, max);
}

/** The wanted type, with each `any` replaced by what the given type has in its place. */
function fillDynamic(wanted: Type, given: Type | undefined): Type {
  if (given === undefined || given.kind === "dynamic" || !hasDynamic(wanted)) return wanted;
  if (isCollectionType(wanted)) {
    const element = isStructure(given)
      ? unify(memberTypes(given))
      : isCollectionType(given)
        ? given.element
        : undefined;
    return { kind: wanted.kind, element: fillDynamic(wanted.element, element) };
  }
  if (wanted.kind === "tuple") {
    const elements = given.kind === "tuple" ? given.elements : [];
    return Types.tuple(wanted.elements.map((element, i) => fillDynamic(element, elements[i])));
  }
  if (wanted.kind !== "object") return given;
  const givenFor = (name: string) =>
    given.kind === "object" ? given.attributes.get(name) : isCollectionType(given) ? given.element : undefined;
  return Types.object(mapEntries(wanted.attributes, (attribute, name) => fillDynamic(attribute, givenFor(name))));
}
