// A shape joins a type of the language to the plain JavaScript values that a provider's code works with.
import { Values } from "../../../values/construct.ts";
import { mapEntries } from "../../../values/key-order.ts";
import { fromBigInt, fromDouble, toBigInt, toDouble } from "../../../values/number.ts";
import { type Type, Types } from "../../../values/types.ts";
import type { BoolValue, MappingValue, NumberValue, SequenceValue, StringValue, Value } from "../../../values/value.ts";
import { ProviderError } from "./provider-error.ts";

export interface Shape<T> {
  /** Never set: it carries `T` for the type checker. */
  readonly plain?: T;
  /** @internal */
  readonly type: Type;
  /** @internal Takes a wholly known value that is not null. Throws a ProviderError if `T` cannot hold it. */
  fromValue(value: Value): T;
  /** @internal Throws a TypeError if it is no `T`, as can happen in JavaScript or with an API's reply. */
  toValue(plain: T): Value;
}

export type Plain<S> = S extends Shape<infer T> ? T : never;

const string: Shape<string> = {
  type: Types.string,
  fromValue: (value) => (value as StringValue).value,
  toValue: (text) => Values.string(expect(typeof text === "string", "a string", text)),
};

const bool: Shape<boolean> = {
  type: Types.bool,
  fromValue: (value) => (value as BoolValue).value,
  toValue: (flag) => Values.bool(expect(typeof flag === "boolean", "a boolean", flag)),
};

const number: Shape<number> = {
  type: Types.number,
  fromValue: (value) => toDouble((value as NumberValue).value),
  toValue: (double) => Values.number(fromDouble(expect(Number.isFinite(double), "a finite number", double))),
};

const int64: Shape<bigint> = {
  type: Types.number,
  fromValue(value) {
    const whole = toBigInt((value as NumberValue).value);
    if (whole !== undefined && BigInt.asIntN(64, whole) === whole) return whole;
    throw new ProviderError("Invalid number", "The value must be a whole number that fits in 64 bits.");
  },
  toValue: (whole) => Values.number(fromBigInt(expect(typeof whole === "bigint", "a bigint", whole))),
};

const integer: Shape<number> = {
  ...number,
  fromValue(value) {
    const whole = Number(int64.fromValue(value));
    if (Number.isSafeInteger(whole)) return whole;
    throw new ProviderError("Invalid number", `The value must be at most ${Number.MAX_SAFE_INTEGER}.`);
  },
};

/** @internal Of any type. The code gets the Value itself, even a null or an unknown one, since those have types too. */
export const anyShape: Shape<Value> & { readonly raw: true } = {
  raw: true,
  type: Types.dynamic,
  fromValue: (value) => value,
  toValue: (value) => value,
};

function expect<T>(holds: boolean, wanted: string, plain: T): T {
  if (holds) return plain;
  throw new TypeError(`${wanted} is required`);
}

/** @internal */
export function nullableFrom<T>(shape: Shape<T>, value: Value): T | null {
  return value.kind === "null" && shape.type.kind !== "dynamic" ? null : shape.fromValue(value);
}

/** @internal */
export function nullableTo<T>(shape: Shape<T>, plain: T | null | undefined): Value {
  return plain === null || plain === undefined ? Values.null(shape.type) : shape.toValue(plain);
}

function sequence(kind: "list" | "set") {
  return <T>(element: Shape<T>): Shape<readonly (T | null)[]> => ({
    type: Types[kind](element.type),
    fromValue: (value) => (value as SequenceValue).items.map((item) => nullableFrom(element, item)),
    toValue(items) {
      const values = expect(Array.isArray(items), "an array", items).map((item) => nullableTo(element, item));
      return Values[kind](element.type, values);
    },
  });
}

function map<T>(element: Shape<T>): Shape<ReadonlyMap<string, T | null>> {
  return {
    type: Types.map(element.type),
    fromValue: (value) => mapEntries((value as MappingValue).entries, (item) => nullableFrom(element, item)),
    toValue(entries) {
      expect(entries instanceof Map, "a Map", entries);
      const values = [...entries].map(([key, item]) => [key.normalize(), nullableTo(element, item)] as const);
      return Values.map(element.type, new Map(values));
    },
  };
}

type PlainObject<F> = { readonly [Name in keyof F]: Plain<F[Name]> | null };

function object<F extends Readonly<Record<string, Shape<unknown>>>>(fields: F): Shape<PlainObject<F>> {
  const shapes = new Map(Object.entries(fields));
  return {
    type: Types.object(mapEntries(shapes, ({ type }) => type)),
    fromValue(value) {
      const { entries } = value as MappingValue;
      const plain = mapEntries(shapes, (shape, name) => nullableFrom(shape, entries.get(name)!));
      return Object.fromEntries(plain) as PlainObject<F>;
    },
    toValue(plain) {
      expect(typeof plain === "object", "an object", plain);
      return Values.object(mapEntries(shapes, (shape, name) => nullableTo(shape, plain[name])));
    },
  };
}

export const Shapes = {
  string,
  bool,
  number,
  integer,
  int64,
  list: sequence("list"),
  set: sequence("set"),
  map,
  object,
};
