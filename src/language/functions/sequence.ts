// What the families of collection functions share.
import { isMapping, isSequence } from "../../values/construct.ts";
import { type CollectionType, type TupleType, type Type, Types } from "../../values/types.ts";
import type { Marks, SequenceValue, Value } from "../../values/value.ts";
import { refuseType } from "./refusal.ts";

export function isOrderedType(type: Type): type is (CollectionType & { kind: "list" }) | TupleType {
  return type.kind === "list" || type.kind === "tuple";
}

export function isSequenceType(type: Type): boolean {
  return type.kind === "set" || isOrderedType(type);
}

export function elementTypeOf({ type }: Value): Type {
  return "element" in type ? type.element : Types.dynamic;
}

export function listOrTuple(value: Value, parameter: string, position = 0): SequenceValue {
  if (value.kind === "list" || value.kind === "tuple") return value;
  const wanted = value.kind === "set" ? "a list or a tuple (tolist() gives a set an order)" : "a list or a tuple";
  return refuseType(parameter, wanted, value, position);
}

/** Unknown elements of a set may turn out equal to others. */
export function hasKnownLength(sequence: SequenceValue): boolean {
  return sequence.kind !== "set" || !sequence.hasUnknown || sequence.items.length === 1;
}

/** Of a collection, tuple or object, known or not. */
export function lengthRange(value: Value): { minLength: number; maxLength: number | undefined } {
  const exactly = (length: number) => ({ minLength: length, maxLength: length });
  if (isMapping(value)) return exactly(value.entries.size);
  if (isSequence(value)) {
    return hasKnownLength(value) ? exactly(value.items.length) : { minLength: 1, maxLength: value.items.length };
  }
  if (value.type.kind === "tuple") return exactly(value.type.elements.length);
  if (value.type.kind === "object") return exactly(value.type.attributes.size);
  const { minLength = 0, maxLength } = value.kind === "unknown" ? value.refinements : {};
  return { minLength, maxLength };
}

/** The marks of the values themselves, without those of their elements. */
export function ownMarks(values: readonly Value[]): Marks {
  return values.reduce((marks, value) => marks | value.marks, 0);
}
