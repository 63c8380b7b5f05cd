// Turns a declaration, whose body takes and gives plain values, into the FunctionDefinition that the evaluator calls.
import { fail } from "../../diagnostics/diagnostic.ts";
import { Values } from "../../values/construct.ts";
import type { Num } from "../../values/number.ts";
import type { Type } from "../../values/types.ts";
import type { KnownValue, MappingValue, SequenceValue, Value } from "../../values/value.ts";
import type { CallContext, FunctionDefinition, Parameter } from "../scope.ts";
import { Refusal } from "./refusal.ts";

/** What the reference and `metadata functions` show of a function. */
export interface Signature extends Pick<FunctionDefinition, "description" | "params" | "variadic"> {
  readonly returns: Type;
}

export interface BuiltIn extends Signature, FunctionDefinition {}

/** A parameter that needs more than a type: see params.ts. */
export interface Param<T> extends Omit<Parameter, "name"> {
  unwrap(value: Value, name: string, position: number): T;
}

type Declared = Readonly<Record<string, Type | Param<unknown>>>;

type Unwrapped<D> =
  D extends Param<infer T>
    ? T
    : D extends { kind: "string" }
      ? string
      : D extends { kind: "number" }
        ? Num
        : D extends { kind: "list" | "set" }
          ? SequenceValue
          : D extends { kind: "map" }
            ? MappingValue
            : KnownValue;

type Arguments<P, V> = { readonly [K in keyof P]: Unwrapped<P[K]> } & {
  readonly [K in keyof V]: readonly Unwrapped<V[K]>[];
};

interface Declaration<P, V> {
  readonly description: string;
  readonly params: P;
  /** One parameter, which takes all the remaining arguments. */
  readonly variadic?: V;
  readonly returns: Type;
  /** A closer type than `returns`, for an unknown result. It is asked only when some argument holds an unknown. */
  readonly unknownType?: (...args: Value[]) => Type;
  /** The result is unknown if any part of any argument is, and `run` is not called. */
  readonly needsKnown?: boolean;
  /** An unknown result is not promised to be non-null. Some functions that never give null say so, as the peers' do. */
  readonly mayBeNull?: boolean;
  /** A plain number that it gives is a count or an index. */
  run(args: Arguments<P, V>, context: CallContext): Value | string | number | boolean;
}

export function defineFunction<P extends Declared, V extends Declared = Record<never, never>>(
  declaration: Declaration<P, V>,
): BuiltIn {
  const { description, returns, unknownType, needsKnown, mayBeNull } = declaration;
  const params = parametersOf(declaration.params);
  const [variadic] = parametersOf(declaration.variadic ?? {});

  function unwrapAll(args: readonly Value[]): Arguments<P, V> {
    const named: Record<string, unknown> = {};
    for (let index = 0; index < params.length; index++) {
      const { name, unwrap } = params[index]!;
      named[name] = unwrap(args[index]!, name, 0);
    }
    if (variadic) named[variadic.name] = unwrapEach(variadic, args.slice(params.length));
    return named as Arguments<P, V>;
  }

  function locate(caught: unknown, { call }: CallContext): never {
    if (!(caught instanceof Refusal)) throw caught;
    const { parameter, position, problem } = caught;
    if (parameter === undefined) fail("Function call failed", `This call of ${call.name} ${problem}.`, call.range);
    const index =
      parameter === variadic?.name ? params.length + position : params.findIndex((p) => p.name === parameter);
    const range = (call.args[index] ?? call.args.at(-1) ?? call).range;
    const subject = parameter === variadic?.name ? `Argument ${index + 1}` : `The "${parameter}" argument`;
    fail("Invalid function argument", `${subject} of ${call.name} ${problem}.`, range);
  }

  return {
    description,
    params,
    variadic,
    returns,
    neverNull: !mayBeNull,
    returnType(args, context) {
      try {
        return unknownType && args.some(holdsUnknown) ? unknownType(...args) : returns;
      } catch (caught) {
        return locate(caught, context);
      }
    },
    run(args, returnType, context) {
      if (needsKnown && args.some(holdsUnknown)) return Values.unknown(returnType);
      try {
        return wrap(declaration.run(unwrapAll(args), context));
      } catch (caught) {
        return locate(caught, context);
      }
    },
  };
}

function unwrapEach({ name, unwrap }: Parameter & Param<unknown>, args: readonly Value[]): unknown[] {
  return args.map((arg, position) => unwrap(arg, name, position));
}

function parametersOf(declared: Declared): (Parameter & Param<unknown>)[] {
  return Object.entries(declared).map(([name, param]) => {
    if ("unwrap" in param) return { name, ...param };
    return { name, type: param, unwrap: param.kind === "string" || param.kind === "number" ? content : itself };
  });
}

const content = (value: Value) => (value as Extract<Value, { value: unknown }>).value;
const itself = (value: Value) => value;
const holdsUnknown = (value: Value) => value.hasUnknown;

function wrap(result: Value | string | number | boolean): Value {
  switch (typeof result) {
    case "string":
      return Values.string(result);
    case "number":
      return Values.integer(result);
    case "boolean":
      return Values.bool(result);
    default:
      return result;
  }
}
