import { formatNumber } from "../../values/number.ts";
import type { Path, PathStep } from "../../values/value.ts";

/** A set of paths, arranged so that following a value inwards costs one lookup a step. */
export interface PathTree {
  /** A path ends here. */
  ends: boolean;
  /** By attribute, key or index. */
  readonly children: Map<string, PathTree>;
}

export function pathTree(paths: readonly Path[]): PathTree {
  const root: PathTree = { ends: false, children: new Map() };
  for (const path of paths) {
    let node = root;
    for (const step of path) {
      const name = nameOf(step);
      // An element of a set has no name, so the path ends at the set.
      if (name === undefined) break;
      if (!node.children.has(name)) node.children.set(name, { ends: false, children: new Map() });
      node = node.children.get(name)!;
    }
    node.ends = true;
  }
  return root;
}

function nameOf(step: PathStep): string | undefined {
  if (typeof step === "string") return step;
  if (step.key.kind === "string") return step.key.value;
  return step.key.kind === "number" ? formatNumber(step.key.value) : undefined;
}
