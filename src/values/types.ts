import { inKeyOrder } from "./key-order.ts";

export type Type = PrimitiveType | DynamicType | CollectionType | TupleType | ObjectType;

export interface PrimitiveType {
  readonly kind: "string" | "number" | "bool";
}

/** `any`: a constraint that accepts every type, or the type of a null or unknown that has none yet. */
export interface DynamicType {
  readonly kind: "dynamic";
}

export interface CollectionType {
  readonly kind: "list" | "set" | "map";
  readonly element: Type;
}

export interface TupleType {
  readonly kind: "tuple";
  readonly elements: readonly Type[];
}

export interface ObjectType {
  readonly kind: "object";
  /** In key order. */
  readonly attributes: ReadonlyMap<string, Type>;
  /** Attributes that a conversion may fill with null. Only constraints have them, never the type of a value. */
  readonly optional?: ReadonlySet<string> | undefined;
}

export const Types = {
  string: { kind: "string" },
  number: { kind: "number" },
  bool: { kind: "bool" },
  dynamic: { kind: "dynamic" },
  list: <E extends Type>(element: E) => ({ kind: "list", element }) as const,
  set: <E extends Type>(element: E) => ({ kind: "set", element }) as const,
  map: <E extends Type>(element: E) => ({ kind: "map", element }) as const,
  tuple: (elements: readonly Type[]): TupleType => ({ kind: "tuple", elements }),
  object: (attributes: ReadonlyMap<string, Type>, optional?: ReadonlySet<string>): ObjectType => ({
    kind: "object",
    attributes: inKeyOrder(attributes),
    optional,
  }),
} as const;
