import type { InstanceKey } from "../../../addresses/resource.ts";

/** Stands for every key of a step. */
export const ANY_KEY = null;

/** An address as a row of steps: the module calls, and perhaps a resource last. */
export type Pattern = readonly { readonly name: string; readonly key: InstanceKey | typeof ANY_KEY }[];

/** Whether some object can lie under both. */
export function overlap(a: Pattern, b: Pattern): boolean {
  return a.every(({ name, key }, depth) => {
    const other = b[depth];
    return (
      other === undefined || (other.name === name && (key === other.key || key === ANY_KEY || other.key === ANY_KEY))
    );
  });
}

interface Branch<T> {
  /** Those whose pattern ends here. */
  readonly items: Set<T>;
  readonly further: Map<string, Map<Pattern[number]["key"], Branch<T>>>;
}

const newBranch = <T>(): Branch<T> => ({ items: new Set(), further: new Map() });

/** Items by their patterns, so that thousands of moves need not each look at every object, or at each other. */
export class PatternIndex<T> {
  readonly #root = newBranch<T>();

  /** The items with exactly this pattern, to add to or delete from. */
  at(pattern: Pattern): Set<T> {
    let branch = this.#root;
    for (const { name, key } of pattern) {
      if (!branch.further.has(name)) branch.further.set(name, new Map());
      const byKey = branch.further.get(name)!;
      if (!byKey.has(key)) byKey.set(key, newBranch());
      branch = byKey.get(key)!;
    }
    return branch.items;
  }

  /** The items whose patterns `overlap` this one. */
  overlapping(pattern: Pattern): T[] {
    const collect = ({ items, further }: Branch<T>, depth: number): T[] => {
      const step = pattern[depth];
      const named = step ? [further.get(step.name)] : [...further.values()];
      const matching = named.flatMap((byKey) => {
        if (byKey === undefined) return [];
        if (step === undefined || step.key === ANY_KEY) return [...byKey.values()];
        return [step.key, ANY_KEY].flatMap((key) => byKey.get(key) ?? []);
      });
      return [...items, ...matching.flatMap((branch) => collect(branch, depth + 1))];
    };
    return collect(this.#root, 0);
  }
}
