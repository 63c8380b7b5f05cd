// These take expressions, not values, so the evaluator implements them. They are declared for the reference.
import { Types } from "../../values/types.ts";
import type { Signature } from "./define.ts";

export const SPECIAL_FORMS: Readonly<Record<string, Signature>> = {
  can: {
    description: "Tells whether an expression can be evaluated without an error.",
    params: [{ name: "expression", type: Types.dynamic }],
    returns: Types.bool,
  },
  convert: {
    description: "Converts a value to a type, written as in a variable's `type`.",
    params: [
      { name: "value", type: Types.dynamic, allowNull: true },
      { name: "type", type: Types.dynamic },
    ],
    returns: Types.dynamic,
  },
  try: {
    description: "Gives the value of the first expression that can be evaluated without an error.",
    params: [],
    variadic: { name: "expressions", type: Types.dynamic },
    returns: Types.dynamic,
  },
};
