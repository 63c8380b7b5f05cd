import { isSequence, normalize, Values } from "./construct.ts";
import { ConversionError, throwWithin } from "./conversion-error.ts";
import { convert } from "./convert.ts";
import { decodedElementType, decodedObject } from "./decoded.ts";
import { isJsonArray, isJsonObject, type Json, JsonNumber } from "./json.ts";
import { mapEntries } from "./key-order.ts";
import { formatNumber, isInfinite, parseNumber } from "./number.ts";
import { typeFromJson, typeToJson } from "./type-json.ts";
import { aType, childType, isPrimitiveType, withoutOptional } from "./type-relations.ts";
import { type ObjectType, type Type, Types } from "./types.ts";
import type { MappingValue, SequenceValue, Value } from "./value.ts";

export { typeFromJson, typeToJson };

/**
 * The form in state files: where `type` says `any`, the value is wrapped as `{value, type}`. Without a type nothing is
 * wrapped. Ignores marks. Throws a ConversionError for an unknown or an infinity.
 */
export function valueToJson(value: Value, type?: Type): Json {
  if (value.kind === "unknown") throw new ConversionError("an unknown value cannot be written as JSON");
  if (type?.kind === "dynamic" && value.type.kind !== "dynamic") {
    return new Map<string, Json>().set("value", valueToJson(value, value.type)).set("type", typeToJson(value.type));
  }
  if (value.kind === "null") return null;
  if (value.kind === "string" || value.kind === "bool") return value.value;
  if (value.kind !== "number") return containerToJson(value, type);
  if (isInfinite(value.value)) throw new ConversionError("an infinite number cannot be written as JSON");
  if (typeof value.value !== "number") return new JsonNumber(formatNumber(value.value));
  // The peers' plans and states lose the sign of a zero. Their jsonencode keeps it.
  return type && value.value === 0 ? 0 : value.value;
}

function containerToJson(value: SequenceValue | MappingValue, type: Type | undefined): Json {
  return isSequence(value)
    ? value.items.map((item, i) => valueToJson(item, type && childType(type, i)))
    : mapEntries(value.entries, (child, key) => valueToJson(child, type && childType(type, key)));
}

/** An absent attribute becomes null, and one that the type lacks is refused. Throws a ConversionError. */
export function valueFromJson(json: Json, type: Type): Value {
  if (json === null) return Values.null(withoutOptional(type));
  switch (type.kind) {
    case "string":
      if (typeof json === "string") return Values.string(json);
      break;
    case "dynamic": {
      if (isJsonObject(json) && json.has("value") && json.has("type"))
        return valueFromJson(json.get("value")!, typeFromJson(json.get("type")!));
      throw new ConversionError('an object with a "value" and its "type" is required');
    }
    case "list":
    case "set":
    case "tuple": {
      if (!isJsonArray(json) || (type.kind === "tuple" && json.length !== type.elements.length)) break;
      const items = json.map((item, i) => childFromJson(item, childType(type, i)!, i));
      return type.kind === "tuple" ? Values.tuple(items) : Values[type.kind](decodedElementType(type, items), items);
    }
    case "map": {
      if (!isJsonObject(json)) break;
      const entries = new Map<string, Value>();
      json.forEach((member, key) => entries.set(normalize(key), childFromJson(member, type.element, undefined)));
      return Values.map(decodedElementType(type, entries.values()), entries);
    }
    case "object":
      if (isJsonObject(json)) return objectFromJson(json, type);
  }
  if (isPrimitiveType(type) && !isJsonArray(json) && !isJsonObject(json)) {
    return json instanceof JsonNumber && type.kind === "string"
      ? Values.string(json.text)
      : convert(impliedValue(json), type);
  }
  throw new ConversionError(`${aType(type)} is required`);
}

function objectFromJson(json: ReadonlyMap<string, Json>, type: ObjectType): Value {
  for (const name of json.keys()) {
    if (!type.attributes.has(name)) throw new ConversionError(`there is no attribute ${JSON.stringify(name)}`);
  }
  return decodedObject(
    type,
    mapEntries(type.attributes, (wanted, name) => childFromJson(json.get(name) ?? null, wanted, name)),
  );
}

/** A map's key is not given, since nothing here says whether it is sensitive. */
function childFromJson(json: Json, type: Type, step: string | number | undefined): Value {
  try {
    return valueFromJson(json, type);
  } catch (caught) {
    return throwWithin(caught, step ?? { key: Values.unknown(Types.string) });
  }
}

/** As `jsondecode` reads it: arrays are tuples, and objects are objects. Throws a ConversionError. */
export function impliedValue(json: Json): Value {
  if (json === null) return Values.dynamicNull;
  if (typeof json === "string") return Values.string(json);
  if (typeof json === "number") return Values.number(json);
  if (typeof json === "boolean") return Values.bool(json);
  if (isJsonArray(json)) return Values.tuple(json.map(impliedValue));
  if (isJsonObject(json)) {
    const entries = new Map<string, Value>();
    json.forEach((member, name) => entries.set(normalize(name), impliedValue(member)));
    return Values.object(entries);
  }
  const n = parseNumber(json.text);
  if (n === undefined) throw new ConversionError("a number's exponent is beyond the limit");
  return Values.number(n);
}
