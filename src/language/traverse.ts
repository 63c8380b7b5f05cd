import { fail } from "../diagnostics/diagnostic.ts";
import type { Step } from "../syntax/tree.ts";
import type { Value } from "../values/value.ts";
import { takeStep } from "./expressions/access.ts";

/** Throws a DiagnosticError at the first step that leads nowhere. */
export function applySteps(start: Value, steps: readonly Step[]): Value {
  return steps.reduce((value, step) => {
    const next = takeStep(value, step);
    if (typeof next !== "function") return next;
    const { summary, detail } = next(false);
    return fail(summary, detail, step.range);
  }, start);
}
