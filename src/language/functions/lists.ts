// Functions that build a list or a tuple from others.
import { isSequence, Values } from "../../values/construct.ts";
import { valueKey } from "../../values/equality.ts";
import { mark } from "../../values/marks.ts";
import { compareNumbers } from "../../values/number.ts";
import { compareStrings } from "../../values/key-order.ts";
import { refined } from "../../values/refinements.ts";
import { type Type, Types } from "../../values/types.ts";
import { unify } from "../../values/unify.ts";
import type { NumberValue, SequenceValue, Value } from "../../values/value.ts";
import { calculate } from "../expressions/arithmetic.ts";
import { defineFunction } from "./define.ts";
import { integer, marked, preciseNumber, raw, STRING_LIST, stringList, stringsOf } from "./params.ts";
import { convertArgument, limitSize, refuse, refuseCall, refuseType } from "./refusal.ts";
import {
  elementTypeOf,
  hasKnownLength,
  isOrderedType,
  isSequenceType,
  lengthRange,
  listOrTuple,
  ownMarks,
} from "./sequence.ts";

const ANY_LIST = Types.list(Types.dynamic);

export const chunklist = defineFunction({
  description: "Divides a list into lists of `size` elements; the last may be shorter.",
  params: { list: marked<SequenceValue>(ANY_LIST), size: integer },
  returns: Types.list(ANY_LIST),
  unknownType: (list) => Types.list(list.type),
  run({ list, size }) {
    if (size < 0) refuse("size", "must not be negative");
    const step = size || list.items.length;
    const chunks: Value[] = [];
    for (let start = 0; start < list.items.length; start += step) {
      chunks.push(Values.list(elementTypeOf(list), list.items.slice(start, start + step)));
    }
    return mark(Values.list(list.type, chunks), list.marks);
  },
});

export const compact = defineFunction({
  description: "Removes the empty strings and the nulls from a list of strings.",
  params: { list: STRING_LIST },
  returns: STRING_LIST,
  needsKnown: true,
  run({ list }) {
    const kept = list.items.filter((item) => item.kind === "string" && item.value !== "");
    return Values.list(Types.string, kept);
  },
});

export const concat = defineFunction({
  description: "Joins lists or tuples into one.",
  params: {},
  variadic: { lists: marked(Types.dynamic) },
  returns: Types.dynamic,
  unknownType(...lists) {
    for (const [position, list] of lists.entries()) {
      if (!isOrderedType(list.type)) refuseType("lists", "a list or a tuple", list, position);
    }
    const listType = commonListType(lists);
    if (listType || lists.some(({ kind, type }) => kind === "unknown" && type.kind === "list")) {
      return listType ?? Types.dynamic;
    }
    const typesIn = (list: Value) =>
      list.type.kind === "tuple" ? list.type.elements : (list as SequenceValue).items.map(({ type }) => type);
    return Types.tuple(lists.flatMap(typesIn));
  },
  run({ lists }) {
    if (lists.length === 0) refuseCall("needs at least one list");
    const sequences = lists.map((list, position) => listOrTuple(list, "lists", position));
    limitSize(sequences.reduce((size, { items }) => size + items.length, 0));
    const listType = commonListType(sequences);
    const items: Value[] = [];
    for (const [position, sequence] of sequences.entries()) {
      const converted = listType ? (convertArgument("lists", sequence, listType, position) as SequenceValue) : sequence;
      for (const item of converted.items) items.push(item);
    }
    return mark(listType ? Values.list(listType.element, items) : Values.tuple(items), ownMarks(lists));
  },
});

/** Only lists, all of them, make a list; a tuple among them makes a tuple. */
function commonListType(lists: readonly Value[]): Extract<Type, { element: Type }> | undefined {
  if (!lists.every((list) => list.kind !== "tuple" && list.type.kind === "list")) return undefined;
  const common = unify(lists.map(({ type }) => type));
  return common?.kind === "list" ? common : undefined;
}

export const distinct = defineFunction({
  description: "Removes repeated elements from a list, keeping the first of each.",
  params: { list: ANY_LIST },
  returns: ANY_LIST,
  unknownType: (list) => list.type,
  needsKnown: true,
  run({ list }) {
    const seen = new Set<string>();
    const isNew = (item: Value) => seen.size < seen.add(valueKey(item)).size;
    return Values.list(elementTypeOf(list), list.items.filter(isNew));
  },
});

export const flatten = defineFunction({
  description: "Replaces every list, set or tuple inside a list, at any depth, with its elements.",
  params: { list: marked(Types.dynamic) },
  returns: Types.dynamic,
  run({ list }) {
    if (!isSequence(list)) refuseType("list", "a list, a set or a tuple", list);
    const flat: Value[] = [];
    let marks = 0;
    let isKnown = true;
    const visit = (value: Value) => {
      if (isSequence(value)) {
        marks |= value.marks;
        isKnown &&= hasKnownLength(value);
        limitSize(flat.length + value.items.length);
        value.items.forEach(visit);
      } else if (value.kind === "unknown" && (value.type.kind === "dynamic" || isSequenceType(value.type))) {
        marks |= value.marks;
        isKnown = false;
      } else {
        flat.push(value);
      }
    };
    visit(list);
    return mark(isKnown ? Values.tuple(flat) : Values.dynamicUnknown, marks);
  },
});

export const matchkeys = defineFunction({
  description: "Keeps each element of `values` whose counterpart in `keys` is among `wanted`.",
  params: { values: ANY_LIST, keys: ANY_LIST, wanted: ANY_LIST },
  returns: ANY_LIST,
  unknownType(values, keys, wanted) {
    commonKeyType(keys, wanted);
    return values.type;
  },
  run({ values, keys, wanted }) {
    const keyType = commonKeyType(keys, wanted);
    if (values.items.length !== keys.items.length) refuse("keys", "must have as many elements as the values");
    if (wanted.items.length === 0) return Values.list(elementTypeOf(values), []);
    if (values.hasUnknown || keys.hasUnknown || wanted.hasUnknown) return Values.unknown(values.type);
    const keysOf = (name: string, list: Value) =>
      (convertArgument(name, list, keyType) as SequenceValue).items.map((item) => valueKey(item));
    const wantedKeys = new Set(keysOf("wanted", wanted));
    const isWanted = keysOf("keys", keys).map((key) => wantedKeys.has(key));
    const kept = values.items.filter((_, index) => isWanted[index]);
    return Values.list(elementTypeOf(values), kept);
  },
});

function commonKeyType(keys: Value, wanted: Value): Type {
  return unify([keys.type, wanted.type]) ?? refuse("wanted", "must have elements of the keys' type");
}

const LONGEST_RANGE = 1024;

export const range = defineFunction({
  description: `Counts from a start (0) up to but not including a limit, by a step (1 or -1): \`range(limit)\`, \`range(start, limit)\` or \`range(start, limit, step)\`. Gives at most ${LONGEST_RANGE} numbers.`,
  params: {},
  variadic: { numbers: preciseNumber },
  returns: Types.list(Types.number),
  run({ numbers }) {
    const [start, limit, givenStep] = numbers.length === 1 ? [Values.double(0), ...numbers] : numbers;
    if (!start || !limit || numbers.length > 3) refuseCall("needs one, two or three numbers");
    const towardsLimit = ({ value }: NumberValue) => compareNumbers(limit.value, value);
    const step = givenStep ?? Values.integer(towardsLimit(start) < 0 ? -1 : 1);
    const direction = compareNumbers(step.value, 0) < 0 ? -1 : 1;
    if (towardsLimit(start) * direction < 0) refuse("numbers", "must step towards the limit", 2);
    const items: Value[] = [];
    for (let next = start; towardsLimit(next) * direction > 0; next = calculate("+", next, step) as NumberValue) {
      if (items.length === LONGEST_RANGE) {
        refuseCall(`would give more than ${LONGEST_RANGE} numbers. Bring the limit closer, or make the step larger`);
      }
      items.push(next);
    }
    return Values.list(Types.number, items);
  },
});

export const reverse = defineFunction({
  description: "Reverses the order of a list's or tuple's elements.",
  params: { list: marked(Types.dynamic) },
  returns: Types.dynamic,
  unknownType(list) {
    const { type } = list;
    if (type.kind === "tuple") return Types.tuple(type.elements.toReversed());
    return isSequenceType(type) ? Types.list(elementTypeOf(list)) : refuseType("list", "a list or a tuple", list);
  },
  run({ list }) {
    if (!isSequence(list)) refuseType("list", "a list or a tuple", list);
    return withItems(list, list.items.toReversed());
  },
});

export const slice = defineFunction({
  description: "Takes the elements of a list or tuple from `start` up to but not including `end`.",
  params: { list: marked(Types.dynamic), start: integer, end: integer },
  returns: Types.dynamic,
  unknownType(list, start, end) {
    const { type } = list;
    if (!isOrderedType(type)) refuseType("list", "a list or a tuple", list);
    const from = start.kind === "unknown" ? undefined : integer.unwrap(start, "start", 0);
    const to = end.kind === "unknown" ? undefined : integer.unwrap(end, "end", 0);
    const length = type.kind === "tuple" ? type.elements.length : isSequence(list) ? list.items.length : Infinity;
    checkBounds(from ?? 0, to ?? length, length);
    if (type.kind !== "tuple") return type;
    return from === undefined || to === undefined ? Types.dynamic : Types.tuple(type.elements.slice(from, to));
  },
  run({ list, start, end }) {
    const sequence = listOrTuple(list, "list");
    checkBounds(start, end, sequence.items.length);
    return withItems(sequence, sequence.items.slice(start, end));
  },
});

function checkBounds(start: number, end: number, length: number): void {
  if (start < 0 || start > length) refuse("start", "must be between 0 and the length of the list");
  if (end < 0 || end > length) refuse("end", "must be between 0 and the length of the list");
  if (start > end) refuse("start", "must not be greater than the end");
}

/** A tuple for a tuple, else a list; with the original's own marks. */
function withItems(original: SequenceValue, items: readonly Value[]): Value {
  const result = original.kind === "tuple" ? Values.tuple(items) : Values.list(elementTypeOf(original), items);
  return mark(result, original.marks);
}

export const sort = defineFunction({
  description: "Sorts a list of strings by their code points.",
  params: { list: raw(STRING_LIST, { allowUnknown: true }) },
  returns: STRING_LIST,
  run({ list }) {
    if (list.hasUnknown || !isSequence(list)) return refined(STRING_LIST, { notNull: true, ...lengthRange(list) });
    return stringList(stringsOf(list, "list").sort(compareStrings));
  },
});
