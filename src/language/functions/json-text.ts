import { ConversionError } from "../../values/convert.ts";
import { valueToJson } from "../../values/json-codec.ts";
import { stringifyJson } from "../../values/json.ts";
import type { Value } from "../../values/value.ts";
import { refuse } from "./refusal.ts";

/** A wholly known argument as JSON. */
export function jsonText(value: Value, parameter: string, position = 0): string {
  try {
    return stringifyJson(valueToJson(value), { limited: true });
  } catch (caught) {
    if (!(caught instanceof ConversionError)) throw caught;
    return refuse(parameter, "holds an infinite number, which JSON cannot express", position);
  }
}
