import { isSequence, Values } from "../../values/construct.ts";
import { valueKey } from "../../values/equality.ts";
import { mark } from "../../values/marks.ts";
import { type CollectionType, type Type, Types } from "../../values/types.ts";
import { unify } from "../../values/unify.ts";
import type { SequenceValue, Value } from "../../values/value.ts";
import { defineFunction } from "./define.ts";
import { raw } from "./params.ts";
import { convertArgument, limitSize, refuse, refuseCall, refuseType } from "./refusal.ts";
import { elementTypeOf, hasKnownLength, isSequenceType, lengthRange, ownMarks } from "./sequence.ts";

const ANY_SET = Types.set(Types.dynamic);

export const setintersection = defineFunction({
  description: "Gives the elements that all the sets share.",
  params: { first: ANY_SET },
  variadic: { others: ANY_SET },
  returns: ANY_SET,
  unknownType: commonSetType,
  needsKnown: true,
  run: ({ first, others }) =>
    combine([first, ...others], ([items, ...rest]) => rest.reduce((kept, other) => kept.filter(isIn(other)), items!)),
});

export const setsubtract = defineFunction({
  description: "Gives the elements of the first set that are not in the second.",
  params: { first: ANY_SET, second: ANY_SET },
  returns: ANY_SET,
  unknownType: commonSetType,
  needsKnown: true,
  run: ({ first, second }) =>
    combine([first, second], ([items, unwanted]) => {
      const isUnwanted = isIn(unwanted!);
      return items!.filter((item) => !isUnwanted(item));
    }),
});

export const setunion = defineFunction({
  description: "Gives the elements that are in any of the sets.",
  params: { first: ANY_SET },
  variadic: { others: ANY_SET },
  returns: ANY_SET,
  unknownType: commonSetType,
  run: ({ first, others }) => combine([first, ...others], (sets) => sets.flat()),
});

function combine(sets: SequenceValue[], operation: (sets: (readonly Value[])[]) => readonly Value[]): Value {
  const type = commonSetType(...sets);
  const converted = sets.map((set) => (convertArgument("first", set, type) as SequenceValue).items);
  const result = Values.set(type.element, operation(converted));
  limitSize(isSequence(result) ? result.items.length : 0);
  return result;
}

function commonSetType(...sets: Value[]): CollectionType {
  // An empty set written as [] has no type to contribute.
  const typed = sets.filter((set) => !isSequence(set) || set.items.length > 0 || elementTypeOf(set).kind !== "dynamic");
  if (typed.length === 0) return ANY_SET;
  return Types.set(unify(typed.map(elementTypeOf)) ?? refuseCall("needs sets whose elements can all take one type"));
}

function isIn(items: readonly Value[]): (item: Value) => boolean {
  const keys = new Set(items.map((item) => valueKey(item)));
  return (item) => keys.has(valueKey(item));
}

export const setproduct = defineFunction({
  description: "Gives every combination of one element from each argument: a set if any of them is one, else a list.",
  params: {},
  variadic: { sets: raw(Types.dynamic, { allowUnknown: true, allowMarked: true }) },
  returns: Types.dynamic,
  run({ sets }) {
    if (sets.length < 2) refuseCall("needs at least two sets or lists");
    const types = sets.map(factorType);
    const kind = sets.some(({ type }) => type.kind === "set") ? "set" : "list";
    const element = Types.tuple(types);
    if (!sets.every((set): set is SequenceValue => isSequence(set) && hasKnownLength(set))) {
      return mark(unknownProduct({ kind, element }, sets), ownMarks(sets));
    }
    const size = sets.reduce((product, { items }) => product * items.length, 1);
    limitSize(size);
    let rows: Value[][] = size > 0 ? [[]] : [];
    for (const [position, { items }] of sets.entries()) {
      const column = items.map((item) => convertArgument("sets", item, types[position]!, position));
      rows = rows.flatMap((row) => column.map((item) => [...row, item]));
    }
    const combinations = rows.map((row) => Values.tuple(row));
    return mark(Values[kind](element, combinations), ownMarks(sets));
  },
});

function factorType(set: Value, position: number): Type {
  if (!isSequenceType(set.type)) refuseType("sets", "a set or a list", set, position);
  if (set.type.kind !== "tuple" || set.type.elements.length === 0) return elementTypeOf(set);
  return unify(set.type.elements) ?? refuse("sets", "must have elements that can all take one type", position);
}

/** The peers bound the length only when it is small. */
function unknownProduct(type: CollectionType, sets: readonly Value[]): Value {
  const limits = sets.map((set) => lengthRange(set).maxLength ?? Infinity);
  const maxLength = limits.reduce((product, limit) => product * limit, 1);
  if (limits.some((limit) => limit > 1024) || maxLength > 2048) return Values.unknown(type);
  const minLength = sets.every((set) => lengthRange(set).minLength > 0) ? 1 : 0;
  return Values.unknown(type, { notNull: true, minLength, maxLength });
}
