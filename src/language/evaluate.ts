import type { Expression } from "../syntax/tree.ts";
import type { Value } from "../values/value.ts";
import { Evaluation } from "./expressions/evaluation.ts";
import type { Scope } from "./scope.ts";

/** Throws a DiagnosticError with every independent mistake. */
export function evaluate(expression: Expression, scope: Scope): Value {
  if (expression.kind === "literal") return expression.value;
  const evaluation = new Evaluation(scope);
  return evaluation.finish(evaluation.evaluate(expression));
}
