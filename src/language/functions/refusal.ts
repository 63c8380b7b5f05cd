// How a function's body says no. A message never shows an argument's value, since its sensitive mark is off by then;
// the evaluator adds the values that are safe to show.
import { DiagnosticError } from "../../diagnostics/diagnostic.ts";
import { LIMITS } from "../../diagnostics/limits.ts";
import { ConversionError, convert } from "../../values/convert.ts";
import { LimitError } from "../../values/limit.ts";
import { describeType } from "../../values/type-relations.ts";
import type { Type } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";

/** `defineFunction` turns it into a diagnostic at the argument, or at the call if there is no parameter. */
export class Refusal extends DiagnosticError {
  constructor(
    readonly parameter: string | undefined,
    readonly problem: string,
    readonly position: number,
  ) {
    super([]);
  }
}

/** `problem` completes "The argument ...". `position` counts the arguments of a variadic parameter. */
export function refuse(parameter: string, problem: string, position = 0): never {
  throw new Refusal(parameter, problem, position);
}

/** `problem` completes "This call ...". */
export function refuseCall(problem: string): never {
  throw new Refusal(undefined, problem, 0);
}

export function refuseType(parameter: string, wanted: string, given: Value, position = 0): never {
  const found = given.type.kind === "dynamic" ? given.kind : `of type ${describeType(given.type)}`;
  refuse(parameter, `must be ${wanted}, but it is ${found}`, position);
}

export function convertArgument(parameter: string, value: Value, type: Type, position = 0): Value {
  try {
    return convert(value, type);
  } catch (caught) {
    if (!(caught instanceof ConversionError)) throw caught;
    return refuse(parameter, `cannot be converted to ${describeType(type)}: ${caught.message}`, position);
  }
}

/** As `refuseCall`, for what the peers might compute: `try` and `can` do not hide it. */
export function refuseOverLimit(problem: string): never {
  throw new LimitError("Limit exceeded", `This call ${problem}.`);
}

/** Call it before building the string. */
export function limitLength(length: number): void {
  if (length <= LIMITS.stringLength) return;
  refuseOverLimit(`would make a string of more than ${LIMITS.stringLength} characters, the limit. Make it smaller`);
}

/** Call it before building the collection. */
export function limitSize(size: number): void {
  if (size <= LIMITS.collectionSize) return;
  refuseOverLimit(`would make a collection of more than ${LIMITS.collectionSize} elements, the limit. Make it smaller`);
}
