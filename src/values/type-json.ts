import { ConversionError } from "./conversion-error.ts";
import { isJsonArray, isJsonObject, type Json, stringifyJson } from "./json.ts";
import { compareStrings, mapEntries } from "./key-order.ts";
import { isCollectionType } from "./type-relations.ts";
import { type Type, Types } from "./types.ts";

/** `"string"`, `["list", "string"]`, `["tuple", [...]]`, `["object", {...}, [optional names]]`. */
export function typeToJson(type: Type): Json {
  if (isCollectionType(type)) return [type.kind, typeToJson(type.element)];
  if (type.kind === "tuple") return ["tuple", type.elements.map(typeToJson)];
  if (type.kind !== "object") return type.kind;
  const attributes = mapEntries(type.attributes, typeToJson);
  return type.optional?.size ? ["object", attributes, [...type.optional].sort(compareStrings)] : ["object", attributes];
}

/** The same as text, which every value in a place of any type carries with it. */
export function typeToJsonText(type: Type): string {
  if (isCollectionType(type)) return `["${type.kind}",${typeToJsonText(type.element)}]`;
  if (type.kind === "tuple") return `["tuple",[${type.elements.map(typeToJsonText).join()}]]`;
  if (type.kind !== "object") return `"${type.kind}"`;
  if (type.optional?.size) return stringifyJson(typeToJson(type));
  const members: string[] = [];
  type.attributes.forEach((member, name) => members.push(`${stringifyJson(name)}:${typeToJsonText(member)}`));
  return `["object",{${members.join()}}]`;
}

/** Throws a ConversionError. */
export function typeFromJson(json: Json): Type {
  if (json === "string" || json === "number" || json === "bool" || json === "dynamic") return Types[json];
  const [kind, inner = null, optional = []] = isJsonArray(json) ? json : [];
  if (kind === "list" || kind === "set" || kind === "map") return Types[kind](typeFromJson(inner));
  if (kind === "tuple" && isJsonArray(inner)) return Types.tuple(inner.map(typeFromJson));
  if (kind === "object" && isJsonObject(inner) && isJsonArray(optional)) {
    return Types.object(
      mapEntries(inner, typeFromJson),
      optional.length > 0 ? new Set(optional.map(String)) : undefined,
    );
  }
  throw new ConversionError("the description of a type is not valid");
}
