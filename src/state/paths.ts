import { valueFromJson, valueToJson } from "../values/json-codec.ts";
import type { Json } from "../values/json.ts";
import { Types } from "../values/types.ts";
import type { Path, PathStep } from "../values/value.ts";
import { Fields, FormatError } from "./fields.ts";

/** A path as `sensitive_attributes` holds it. */
export function pathToJson(path: Path): Json {
  return path.map((step) => {
    const [type, value] =
      typeof step === "string" ? ["get_attr", step] : ["index", valueToJson(step.key, Types.dynamic)];
    return new Map<string, Json>().set("type", type).set("value", value);
  });
}

/** Throws a FormatError or a ConversionError. */
export function pathFromJson(json: Json): Path {
  if (!Array.isArray(json)) throw new FormatError("an attribute path is not a list");
  return json.map((item): PathStep => {
    const step = new Fields(item, "a step of an attribute path");
    if (step.choice("type", ["get_attr", "index"]) === "get_attr") return step.string("value");
    return { key: valueFromJson(step.json("value") ?? null, Types.dynamic) };
  });
}
