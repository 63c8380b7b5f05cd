import { Mapping, Sequence, unmarkDeep, withMarks } from "./containers.ts";
import { inKeyOrder } from "./key-order.ts";
import { checkStringLength } from "./limit.ts";
import { fromDouble, type Num, PRECISION } from "./number.ts";
import { inSetOrder } from "./set-order.ts";
import { type ObjectType, type Type, Types } from "./types.ts";
import type {
  BoolValue,
  MappingValue,
  NullValue,
  NumberValue,
  Refinements,
  SequenceValue,
  StringValue,
  UnknownValue,
  Value,
} from "./value.ts";

const MAY_NOT_BE_NORMAL = /[^\0-\u02ff]/;
const UNREFINED: Refinements = {};
const TRUE: BoolValue = { kind: "bool", type: Types.bool, marks: 0, deepMarks: 0, hasUnknown: false, value: true };
const FALSE: BoolValue = { ...TRUE, value: false };

/** Unicode normal form C, which every string and key is in. */
export function normalize(text: string): string {
  return MAY_NOT_BE_NORMAL.test(text) ? text.normalize() : text;
}

function stringValue(text: string): StringValue {
  checkStringLength(text.length);
  return { kind: "string", type: Types.string, marks: 0, deepMarks: 0, hasUnknown: false, value: normalize(text) };
}

function numberValue(n: Num, precisionIfSafeInteger: number = PRECISION.text): NumberValue {
  const value = typeof n === "number" ? fromDouble(n) : n;
  const precision = typeof value === "number" ? precisionIfSafeInteger : value.precision;
  return { kind: "number", type: Types.number, marks: 0, deepMarks: 0, hasUnknown: false, value, precision };
}

function nullValue(type: Type): NullValue {
  return { kind: "null", type, marks: 0, deepMarks: 0, hasUnknown: false };
}

function unknownValue(type: Type, known: Refinements = UNREFINED): UnknownValue {
  const refinements = type.kind === "dynamic" ? UNREFINED : known;
  return { kind: "unknown", type, marks: 0, deepMarks: 0, hasUnknown: true, refinements };
}

function setValue(elementType: Type, items: readonly Value[]): SequenceValue {
  const marks = items.reduce((found, item) => found | item.deepMarks, 0);
  const elements = inSetOrder(typedItems(marks === 0 ? items : items.map(unmarkDeep), elementType));
  return withMarks(Sequence.of("set", elements, Types.set(elementType)), marks);
}

function mapValue(elementType: Type, entries: ReadonlyMap<string, Value>): MappingValue {
  let typed: Map<string, Value> | undefined;
  entries.forEach((element, key) => {
    if (lacksType(element, elementType)) (typed ??= new Map(entries)).set(key, withType(element, elementType));
  });
  return Mapping.of("map", inKeyOrder(typed ?? entries), Types.map(elementType));
}

function typedItems(items: readonly Value[], type: Type): readonly Value[] {
  if (!items.some((item) => lacksType(item, type))) return items;
  return items.map((item) => (lacksType(item, type) ? withType(item, type) : item));
}

/** A null or an unknown without a type takes that of the collection that it is put in. */
function lacksType(element: Value, type: Type): boolean {
  return isUntyped(element) && type.kind !== "dynamic";
}

function withType(element: Value, type: Type): Value {
  return withMarks(element.kind === "null" ? nullValue(type) : unknownValue(type), element.marks);
}

/** Containers keep the arrays and maps that they are given, and throw a LimitError when they would be too large. */
export const Values = {
  string: stringValue,
  /** A safe integer gets the precision of a number written in text. Any other JavaScript number is a double. */
  number: (n: Num): NumberValue => numberValue(n),
  /** A count, an index or a provider's integer, which have 64 bits: their quotients have about 20 digits. */
  integer: (n: Num): NumberValue => numberValue(n, PRECISION.integer),
  /** The result of a computation in doubles, even if it is whole. */
  double: (x: number): NumberValue => numberValue(x, PRECISION.double),
  /** The result of arithmetic at this precision. */
  numberAt: (n: Num, precision: number): NumberValue => numberValue(n, precision),
  bool: (value: boolean): BoolValue => (value ? TRUE : FALSE),
  null: nullValue,
  /** Stays unknown whatever the refinements; `refined` gives the known value where they leave only one. */
  unknown: unknownValue,
  list: (elementType: Type, items: readonly Value[]): SequenceValue =>
    Sequence.of("list", typedItems(items, elementType), Types.list(elementType)),
  set: setValue,
  map: mapValue,
  tuple: (items: readonly Value[]): SequenceValue => Sequence.of("tuple", items),
  object: (entries: ReadonlyMap<string, Value>): MappingValue => Mapping.of("object", inKeyOrder(entries)),
  /** Quicker than `object`, for entries that are in key order. A `type` must be exactly theirs. */
  orderedObject: (entries: ReadonlyMap<string, Value>, type?: ObjectType): MappingValue =>
    Mapping.of("object", entries, type),
  dynamicUnknown: unknownValue(Types.dynamic),
  dynamicNull: nullValue(Types.dynamic),
} as const;

export function isSequence(value: Value): value is SequenceValue {
  return value instanceof Sequence;
}

export function isMapping(value: Value): value is MappingValue {
  return value instanceof Mapping;
}

/** A null or an unknown that has no type yet. */
export function isUntyped(value: Value): boolean {
  return (value.kind === "null" || value.kind === "unknown") && value.type.kind === "dynamic";
}
