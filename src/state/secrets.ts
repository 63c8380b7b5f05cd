// What a state itself tells of its secrets, without any provider's schema.
import { impliedValue } from "../values/json-codec.ts";
import { isJsonArray, isJsonObject, type Json } from "../values/json.ts";
import { mapEntries } from "../values/key-order.ts";
import { markPaths } from "../values/marks.ts";
import { echoesIn } from "../values/redactor.ts";
import { SENSITIVE, type Value } from "../values/value.ts";
import type { StoredObject } from "./model.ts";

/** The attributes of each object that has sensitive ones, with their marks. */
export function objectsWithSecrets(objects: Iterable<StoredObject>): Value[] {
  return [...objects].filter(({ sensitivePaths }) => sensitivePaths.length > 0).map(untypedAttributes);
}

/** The secrets that their own object repeats without a mark. */
export function storedEchoes(objects: Iterable<StoredObject>): string[] {
  return objectsWithSecrets(objects).flatMap(echoesIn);
}

/** With their marks, but with objects for maps, and tuples for lists and sets. */
export function untypedAttributes({ attributes = null, sensitivePaths }: StoredObject): Value {
  return markPaths(impliedValue(withoutTypes(attributes)), sensitivePaths, SENSITIVE);
}

/** An attribute of any type is stored as `{ value, type }`, a level that the sensitive paths leave out. */
function withoutTypes(json: Json, isAttribute = false): Json {
  if (isJsonArray(json)) return json.map((item) => withoutTypes(item, true));
  if (!isJsonObject(json)) return json;
  if (isAttribute && json.size === 2 && json.has("value") && isType(json.get("type"))) return json.get("value")!;
  return mapEntries(json, (member) => withoutTypes(member, true));
}

function isType(json: Json | undefined): boolean {
  return isJsonArray(json) || json === "string" || json === "number" || json === "bool";
}
