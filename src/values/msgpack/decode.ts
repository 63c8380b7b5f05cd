import { normalize, Values } from "../construct.ts";
import { ConversionError, throwWithin } from "../conversion-error.ts";
import { decodedElementType, decodedObject } from "../decoded.ts";
import { JsonSyntaxError, parseJson } from "../json.ts";
import { inKeyOrder } from "../key-order.ts";
import { checkDepth } from "../limit.ts";
import { fromBigInt, isInfinite, parseNumber } from "../number.ts";
import { refined } from "../refinements.ts";
import { typeFromJson } from "../type-json.ts";
import { aType, childType, withoutOptional } from "../type-relations.ts";
import type { CollectionType, ObjectType, TupleType, Type } from "../types.ts";
import type { Bound, NumberValue, Refinements, Value } from "../value.ts";
import { REFINED_UNKNOWN, REFINEMENT_KEYS } from "./format.ts";
import { malformed, MsgpackReader } from "./reader.ts";

/** Throws a ConversionError if the bytes are not a value of this type. */
export function decodeMsgpack(bytes: Uint8Array, type: Type): Value {
  return readValue(new MsgpackReader(bytes), type, 0);
}

function readValue(reader: MsgpackReader, type: Type, depth: number): Value {
  if (reader.nil()) return Values.null(withoutOptional(type));
  const value = readKnown(reader, type, depth);
  if (value) return value;
  const extension = reader.extension();
  if (!extension) throw new ConversionError(`${aType(type)} is required`);
  if (extension.code !== REFINED_UNKNOWN || extension.bytes.length <= 1) return Values.unknown(withoutOptional(type));
  return readRefined(new MsgpackReader(extension.bytes), withoutOptional(type));
}

function readKnown(reader: MsgpackReader, type: Type, depth: number): Value | undefined {
  switch (type.kind) {
    case "string": {
      const text = reader.string();
      return text === undefined ? undefined : Values.string(text);
    }
    case "bool": {
      const bool = reader.bool();
      return bool === undefined ? undefined : Values.bool(bool);
    }
    case "number":
      return readNumber(reader);
    case "dynamic":
      checkDepth(depth + 1);
      return reader.arrayLength() === 2 ? readValue(reader, readType(reader), depth + 1) : undefined;
    case "map":
    case "object":
      return readMapping(reader, type, depth);
    default:
      return readSequence(reader, type, depth);
  }
}

function readNumber(reader: MsgpackReader): NumberValue | undefined {
  const integer = reader.integer();
  if (integer !== undefined) return Values.integer(typeof integer === "number" ? integer : fromBigInt(integer));
  const double = reader.double();
  if (double !== undefined) return Number.isNaN(double) ? malformed() : Values.double(double);
  const text = reader.string();
  return text === undefined ? undefined : Values.number(parseNumber(text) ?? malformed());
}

function readType(reader: MsgpackReader): Type {
  try {
    return typeFromJson(parseJson(reader.string() ?? malformed()));
  } catch (caught) {
    if (caught instanceof JsonSyntaxError) malformed();
    throw caught;
  }
}

function readSequence(reader: MsgpackReader, type: CollectionType | TupleType, depth: number): Value | undefined {
  const length = reader.arrayLength();
  if (length === undefined) return undefined;
  if (type.kind === "tuple" && length !== type.elements.length) {
    throw new ConversionError(`a tuple of length ${type.elements.length} is required`);
  }
  const items: Value[] = [];
  try {
    while (items.length < length) items.push(readValue(reader, childType(type, items.length)!, depth));
  } catch (caught) {
    throwWithin(caught, items.length);
  }
  if (type.kind === "tuple") return Values.tuple(items);
  return (type.kind === "set" ? Values.set : Values.list)(decodedElementType(type, items), items);
}

function readMapping(reader: MsgpackReader, type: CollectionType | ObjectType, depth: number): Value | undefined {
  const size = reader.mapSize();
  if (size === undefined) return undefined;
  const entries = new Map<string, Value>();
  for (let i = 0; i < size; i++) {
    const key = normalize(reader.string() ?? malformed());
    const wanted = childType(type, key);
    if (!wanted) throw new ConversionError(`there is no attribute ${JSON.stringify(key)}`);
    try {
      entries.set(key, readValue(reader, wanted, depth));
    } catch (caught) {
      // Nothing here says whether a map's keys are sensitive.
      throwWithin(caught, type.kind === "object" ? key : { key: Values.dynamicUnknown });
    }
  }
  if (type.kind !== "object") return Values.map(decodedElementType(type, entries.values()), entries);
  if (entries.size < type.attributes.size) {
    const missing = [...type.attributes.keys()].find((name) => !entries.has(name));
    throw new ConversionError(`the attribute ${JSON.stringify(missing)} is required`);
  }
  return decodedObject(type, inKeyOrder(entries));
}

function readRefined(reader: MsgpackReader, type: Type): Value {
  const facts: { -readonly [Name in keyof Refinements]: Refinements[Name] } = {};
  for (let left = reader.mapSize() ?? malformed(); left > 0; left--) {
    const name = REFINEMENT_KEYS[Number(reader.integer() ?? malformed()) - 1];
    if (name === undefined) reader.skip();
    else if (name === "notNull") facts.notNull = !(reader.bool() ?? malformed());
    else if (name === "prefix") facts.prefix = reader.string() ?? malformed();
    else if (name === "lower" || name === "upper") facts[name] = readBound(reader);
    else {
      const length = reader.integer() ?? malformed();
      if (typeof length === "number" && length >= 0) facts[name] = length;
    }
  }
  return facts.notNull === false ? Values.null(type) : refined(type, facts);
}

function readBound(reader: MsgpackReader): Bound | undefined {
  if (reader.arrayLength() !== 2) malformed();
  const { value } = readNumber(reader) ?? malformed();
  const inclusive = reader.bool() ?? malformed();
  return isInfinite(value) ? undefined : { value, inclusive };
}
