// The functions that take expressions, not values.
import { diagnosticsOf, error } from "../../diagnostics/diagnostic.ts";
import type { Call, Expression } from "../../syntax/tree.ts";
import { Values } from "../../values/construct.ts";
import { Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { applyDefaults } from "../constraints/defaults.ts";
import { readConstraint } from "../constraints/read.ts";
import type { Context } from "./context.ts";

export function evaluateTry(
  context: Context,
  node: Call,
  written: readonly Expression[],
  expanded: readonly Value[],
): Value {
  const { problems } = context;
  const start = problems.length;
  let found = expanded[0];
  for (const arg of written) {
    const before = problems.length;
    const value = context.evaluate(arg);
    if (problems.length > before) continue;
    found = value;
    break;
  }
  if (found) {
    problems.length = start;
    // What is unknown now may yet make the expression fail.
    return found.hasUnknown ? Values.dynamicUnknown : found;
  }
  if (written.length === 0) return wrongCount(context, node, "try(expression, fallback...)");
  const failures = problems.splice(start);
  return context.report(() => {
    const causes = new Set(failures.flatMap(({ describe }) => describe().map(({ detail }) => `\n- ${detail}`)));
    const detail = `Every argument of try() failed:${[...causes].join("")}\n\nEnd with one that cannot fail, such as null.`;
    return [error("No expression succeeded", detail, node.range)];
  }, node);
}

export function evaluateCan(
  context: Context,
  node: Call,
  written: readonly Expression[],
  expanded: readonly Value[],
): Value {
  if (written.length + expanded.length !== 1) return wrongCount(context, node, "can(expression)");
  const start = context.problems.length;
  const value = expanded[0] ?? context.evaluate(written[0]!);
  if (context.problems.length === start) return value.hasUnknown ? Values.unknown(Types.bool) : Values.bool(true);
  context.problems.length = start;
  return Values.bool(false);
}

export function evaluateConvert(context: Context, node: Call): Value {
  const [source, typeNode] = node.args;
  if (!source || !typeNode || node.args.length > 2 || node.expandLast) {
    return wrongCount(context, node, "convert(value, type)");
  }
  let constraint;
  try {
    constraint = readConstraint(typeNode, (fallback) => context.constant(fallback));
  } catch (caught) {
    const diagnostics = diagnosticsOf(caught);
    return context.report(() => diagnostics);
  }
  const value = applyDefaults(context.evaluate(source), constraint);
  const subject = "The value to convert";
  return context.convert(value, constraint.type, source, "Invalid function argument", subject) ?? Values.dynamicUnknown;
}

function wrongCount(context: Context, node: Call, usage: string): Value {
  return context.fail("Wrong number of arguments", `Write this call as ${usage}.`, node.range);
}
