import { DiagnosticError, error } from "../diagnostics/diagnostic.ts";
import { isUntyped, Values } from "../values/construct.ts";
import { ConversionError, convert } from "../values/convert.ts";
import { mark, unmarkDeep } from "../values/marks.ts";
import { refineNotNull } from "../values/refinements.ts";
import type { Value } from "../values/value.ts";
import type { CallContext, FunctionDefinition, Parameter } from "./scope.ts";

/** The arguments do not fit the function's parameters. `index` is the first that is wrong, missing or too many. */
export class SignatureError extends DiagnosticError {
  readonly index: number;

  constructor(index: number, summary: string, detail: string) {
    super([error(summary, detail)]);
    this.index = index;
  }
}

/** Checks and converts the arguments, deals with those that are null, unknown or marked, and runs the function. */
export function callFunction(definition: FunctionDefinition, given: readonly Value[], context: CallContext): Value {
  checkCount(definition, given.length, context.call.name);
  const args = given.slice();
  for (let i = 0; i < args.length; i++)
    args[i] = convertArgument(args[i]!, i, parameterAt(definition, i), context.call.name);
  let marks = 0;
  let anyUnknown = false;
  let anyUntyped = false;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i]!;
    const parameter = parameterAt(definition, i);
    if (arg.kind === "null" && !parameter.allowNull && !anyUntyped) {
      const detail = `The "${parameter.name}" argument of ${context.call.name}() must not be null. Give it a value.`;
      throw new SignatureError(i, "Invalid function argument", detail);
    }
    anyUnknown ||= arg.kind === "unknown" && !parameter.allowUnknown;
    anyUntyped ||= isUntyped(arg) && !parameter.allowDynamic;
    if (arg.deepMarks !== 0 && !parameter.allowMarked) {
      marks |= arg.deepMarks;
      args[i] = unmarkDeep(arg);
    }
  }
  if (anyUntyped) return mark(Values.dynamicUnknown, marks);
  const type = definition.returnType(args, context);
  const result = anyUnknown ? Values.unknown(type) : definition.run(args, type, context);
  return mark(definition.neverNull ? refineNotNull(result) : result, marks);
}

function parameterAt({ params, variadic }: FunctionDefinition, index: number): Parameter {
  return params[index] ?? variadic!;
}

function checkCount({ params, variadic }: FunctionDefinition, count: number, name: string): void {
  if (count === params.length || (variadic && count > params.length)) return;
  const names = [...params.map((parameter) => parameter.name), ...(variadic ? [`${variadic.name}...`] : [])];
  const missing = params[count];
  const problem = missing ? `lacks the "${missing.name}" argument` : "has too many arguments";
  throw new SignatureError(
    params.length,
    "Wrong number of arguments",
    `This call ${problem}. Write it as ${name}(${names.join(", ")}).`,
  );
}

function convertArgument(arg: Value, index: number, parameter: Parameter, name: string): Value {
  try {
    return convert(arg, parameter.type);
  } catch (caught) {
    if (!(caught instanceof ConversionError)) throw caught;
    throw new SignatureError(
      index,
      "Invalid function argument",
      `The "${parameter.name}" argument of ${name}() does not fit: ${caught.explanation}.`,
    );
  }
}
