import type { Expression } from "../syntax/tree.ts";
import type { Value } from "../values/value.ts";
import { Evaluation } from "./expressions/evaluation.ts";

export { valueScope } from "./value-scope.ts";

/** References and functions are refused, and a JSON string is plain text. Throws a DiagnosticError. */
export function constantValue(expression: Expression): Value {
  if (expression.kind === "literal") return expression.value;
  const evaluation = new Evaluation(undefined);
  return evaluation.finish(evaluation.evaluate(expression));
}
