import { components } from "../graph/components.ts";
import type { PlanStep } from "../plan/model.ts";

/**
 * For each step, the length of the longest chain of changing steps that waits for it. Where slots are scarce, the
 * longest goes first, so that an apply does not end with one chain running alone.
 */
export function chainLengths(steps: readonly PlanStep[], changes: (step: PlanStep) => boolean): Map<PlanStep, number> {
  const lengths = new Map(steps.map((step) => [step, 0]));
  const earlierOf = ({ after }: PlanStep) => after.map((index) => steps[index]!);
  for (const step of components(steps, earlierOf).flat().reverse()) {
    const length = lengths.get(step)! + (changes(step) ? 1 : 0);
    for (const earlier of earlierOf(step)) lengths.set(earlier, Math.max(lengths.get(earlier)!, length));
  }
  return lengths;
}
