import { formatDeclaration } from "../../addresses/resource.ts";
import type { Plan } from "../../engine/plan/model.ts";

/** For each resource block, the blocks that it depends on directly, or through locals, variables and outputs. */
export function blockDependencies(plan: Plan): Map<string, ReadonlySet<string>> {
  const blocks = new Set(plan.changes.map(({ address }) => formatDeclaration(address)));
  return new Map([...storedDependencies(plan, blocks), ...plannedDependencies(plan, blocks)]);
}

function plannedDependencies({ steps }: Plan, blocks: ReadonlySet<string>): Map<string, ReadonlySet<string>> {
  const dependencies = new Map<string, ReadonlySet<string>>();
  for (const step of steps) {
    if (step.kind !== "declaration" || !blocks.has(step.id)) continue;
    const found = new Set<string>();
    const reached = new Set(step.after);
    for (const index of reached) {
      const earlier = steps[index]!;
      if (earlier.kind !== "declaration") continue;
      if (blocks.has(earlier.id)) found.add(earlier.id);
      else for (const further of earlier.after) reached.add(further);
    }
    dependencies.set(step.id, found);
  }
  return dependencies;
}

/** For what is gone from the code. A state lists indirect dependencies too, and those are left out. */
function storedDependencies({ priorState }: Plan, blocks: ReadonlySet<string>): Map<string, ReadonlySet<string>> {
  const stored = new Map(
    Array.from(priorState.objects.values(), ({ address, dependencies }) => [formatDeclaration(address), dependencies]),
  );
  const below = (block: string) => stored.get(block) ?? [];
  const direct = (block: string) => {
    const found = new Set(below(block).toSorted((a, b) => below(b).length - below(a).length));
    for (const nearer of found) for (const further of below(nearer)) found.delete(further);
    return new Set([...found].filter((other) => blocks.has(other)));
  };
  return new Map(Array.from(blocks, (block) => [block, direct(block)]));
}
