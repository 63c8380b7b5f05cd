import { type Type, Types } from "../../values/types.ts";
import { defineFunction } from "./define.ts";
import { raw } from "./params.ts";
import { convertArgument } from "./refusal.ts";

function conversionTo(type: Type, description: string) {
  return defineFunction({
    description,
    params: { value: raw(Types.dynamic, { allowNull: true, allowDynamic: true, allowMarked: true }) },
    returns: type,
    mayBeNull: true,
    unknownType(value) {
      if (value.kind === "unknown") convertArgument("value", value, type);
      return type;
    },
    run: ({ value }) => convertArgument("value", value, type),
  });
}

export const tobool = conversionTo(Types.bool, 'Converts "true" or "false" to a bool.');
export const tolist = conversionTo(Types.list(Types.dynamic), "Converts a tuple or a set to a list.");
export const tomap = conversionTo(Types.map(Types.dynamic), "Converts an object to a map.");
export const tonumber = conversionTo(Types.number, "Converts a string of decimal digits to a number.");
export const toset = conversionTo(Types.set(Types.dynamic), "Converts a tuple or a list to a set, dropping repeats.");
export const tostring = conversionTo(Types.string, "Converts a number or a bool to a string.");
