// A shape joins a type of the language to the plain JavaScript values that a provider's code works with.
import { Values } from "../../../values/construct.ts";
import { fromBigInt, fromDouble, toBigInt, toDouble } from "../../../values/number.ts";
import { type Type, Types } from "../../../values/types.ts";
import type { BoolValue, MappingValue, NumberValue, SequenceValue, StringValue, Value } from "../../../values/value.ts";
import { ProviderError } from "./provider-error.ts";

export interface Shape<T> {
  readonly type: Type;
  /** Takes a wholly known value of `type` that is not null. Throws a ProviderError if `T` cannot hold it. */
  fromValue(value: Value): T;
  toValue(plain: T): Value;
}

export type Plain<S> = S extends Shape<infer T> ? T : never;

const string: Shape<string> = {
  type: Types.string,
  fromValue: (value) => (value as StringValue).value,
  toValue: (text) => Values.string(text),
};

const bool: Shape<boolean> = {
  type: Types.bool,
  fromValue: (value) => (value as BoolValue).value,
  toValue: (flag) => Values.bool(flag),
};

const number: Shape<number> = {
  type: Types.number,
  fromValue: (value) => toDouble((value as NumberValue).value),
  toValue: (double) => Values.number(fromDouble(double)),
};

const int64: Shape<bigint> = {
  type: Types.number,
  fromValue(value) {
    const whole = toBigInt((value as NumberValue).value);
    if (whole !== undefined && BigInt.asIntN(64, whole) === whole) return whole;
    throw new ProviderError("Invalid number", "The value must be a whole number that fits in 64 bits.");
  },
  toValue: (whole) => Values.number(fromBigInt(whole)),
};

const integer: Shape<number> = {
  ...number,
  fromValue(value) {
    const whole = Number(int64.fromValue(value));
    if (Number.isSafeInteger(whole)) return whole;
    throw new ProviderError("Invalid number", `The value must be at most ${Number.MAX_SAFE_INTEGER}.`);
  },
};

/** Of any type. The code gets the Value itself, even a null or an unknown one, since those have types too. */
const any: Shape<Value> = { type: Types.dynamic, fromValue: (value) => value, toValue: (value) => value };

export function nullableFrom<T>(shape: Shape<T>, value: Value): T | null {
  return value.kind === "null" && shape.type.kind !== "dynamic" ? null : shape.fromValue(value);
}

export function nullableTo<T>(shape: Shape<T>, plain: T | null): Value {
  return plain === null ? Values.null(shape.type) : shape.toValue(plain);
}

function sequence(kind: "list" | "set") {
  return <T>(element: Shape<T>): Shape<readonly (T | null)[]> => ({
    type: Types[kind](element.type),
    fromValue: (value) => (value as SequenceValue).items.map((item) => nullableFrom(element, item)),
    toValue(items) {
      const values = items.map((item) => nullableTo(element, item));
      return Values[kind](element.type, values);
    },
  });
}

function map<T>(element: Shape<T>): Shape<ReadonlyMap<string, T | null>> {
  return {
    type: Types.map(element.type),
    fromValue: (value) => mapValues((value as MappingValue).entries, (item) => nullableFrom(element, item)),
    toValue(entries) {
      const values = [...entries].map(([key, item]) => [key.normalize(), nullableTo(element, item)] as const);
      return Values.map(element.type, new Map(values));
    },
  };
}

type PlainObject<F> = { readonly [Name in keyof F]: Plain<F[Name]> | null };

function object<F extends Readonly<Record<string, Shape<unknown>>>>(fields: F): Shape<PlainObject<F>> {
  const shapes = new Map(Object.entries(fields));
  return {
    type: Types.object(mapValues(shapes, ({ type }) => type)),
    fromValue(value) {
      const { entries } = value as MappingValue;
      const plain = mapValues(shapes, (shape, name) => nullableFrom(shape, entries.get(name)!));
      return Object.fromEntries(plain) as PlainObject<F>;
    },
    toValue: (plain) => Values.object(mapValues(shapes, (shape, name) => nullableTo(shape, plain[name]))),
  };
}

export function mapValues<T, U>(entries: ReadonlyMap<string, T>, change: (item: T, key: string) => U): Map<string, U> {
  const changed = new Map<string, U>();
  for (const [key, item] of entries) changed.set(key, change(item, key));
  return changed;
}

export const Shapes = {
  string,
  bool,
  number,
  integer,
  int64,
  any,
  list: sequence("list"),
  set: sequence("set"),
  map,
  object,
};
