import { formatDeclaration } from "../../addresses/resource.ts";
import type { Plan, PlanStep } from "../../engine/plan/model.ts";

/**
 * Gives the resource blocks that one depends on directly, or through locals, variables and outputs. On demand, since
 * all the answers together may be quadratic.
 */
export function dependenciesIn({ changes, steps, priorState }: Plan): (block: string) => string[] {
  const blocks = new Set(changes.map(({ address }) => formatDeclaration(address)));
  const stepOf = new Map(steps.flatMap((step) => (step.kind === "declaration" ? [[step.id, step] as const] : [])));
  const objects = [...priorState.objects.values()];
  const stored = new Map(objects.map(({ address, dependencies }) => [formatDeclaration(address), dependencies]));

  function planned({ after }: PlanStep): string[] {
    const found: string[] = [];
    const reached = new Set(after);
    for (const index of reached) {
      const earlier = steps[index]!;
      if (earlier.kind !== "declaration") continue;
      if (blocks.has(earlier.id)) found.push(earlier.id);
      else for (const further of earlier.after) reached.add(further);
    }
    return found;
  }

  /** For what is gone from the code. A state lists indirect dependencies too, and those are left out. */
  function remembered(block: string): string[] {
    const below = (other: string) => stored.get(other) ?? [];
    const found = new Set(below(block).toSorted((a, b) => below(b).length - below(a).length));
    for (const nearer of found) for (const further of below(nearer)) found.delete(further);
    return [...found].filter((other) => blocks.has(other));
  }

  return (block) => (stepOf.has(block) ? planned(stepOf.get(block)!) : remembered(block));
}
