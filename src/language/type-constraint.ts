import { asKeyword } from "../syntax/static.ts";
import type { Expression } from "../syntax/tree.ts";
import { convert } from "../values/convert.ts";
import { Types } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import { constantValue } from "./constant.ts";
import { applyDefaults, type TypeConstraint } from "./constraints/defaults.ts";
import { readConstraint } from "./constraints/read.ts";

export type { TypeConstraint };

/** A variable's type, where a bare `list` or `map` is short for one of `any`. Throws a DiagnosticError. */
export function parseTypeConstraint(expression: Expression): TypeConstraint {
  const keyword = asKeyword(expression);
  if (keyword === "list" || keyword === "map") return { type: Types[keyword](Types.dynamic) };
  return readConstraint(expression, constantValue);
}

// Every instance of a module is often given the same large value.
const lastConformed = new WeakMap<TypeConstraint, { readonly given: Value; readonly result: Value }>();

/** Fills in the defaults of optional attributes, then converts. Throws a ConversionError. */
export function conform(given: Value, constraint: TypeConstraint): Value {
  if (!constraint.defaults) return convert(given, constraint.type);
  const last = lastConformed.get(constraint);
  if (last?.given === given) return last.result;
  const result = convert(applyDefaults(given, constraint), constraint.type);
  lastConformed.set(constraint, { given, result });
  return result;
}
