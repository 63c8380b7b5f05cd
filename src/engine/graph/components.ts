interface Visit<T> {
  readonly node: T;
  readonly index: number;
  readonly pending: Iterator<T>;
  lowest: number;
  open: boolean;
}

/**
 * The strongly connected components, each after those that it leads to. A component of several nodes is a cycle.
 * Tarjan's algorithm, with a stack of its own because a chain may be 10,000 long.
 */
export function components<T>(nodes: Iterable<T>, next: (node: T) => Iterable<T>): T[][] {
  const visits = new Map<T, Visit<T>>();
  const open: Visit<T>[] = [];
  const trail: Visit<T>[] = [];
  const found: T[][] = [];
  const enter = (node: T) => {
    const visit = { node, index: visits.size, lowest: visits.size, open: true, pending: next(node)[Symbol.iterator]() };
    visits.set(node, visit);
    open.push(visit);
    trail.push(visit);
  };

  for (const start of nodes) {
    if (!visits.has(start)) enter(start);
    for (let visit = trail.at(-1); visit !== undefined; visit = trail.at(-1)) {
      const step = visit.pending.next();
      if (!step.done) {
        const seen = visits.get(step.value);
        if (seen === undefined) enter(step.value);
        else if (seen.open) visit.lowest = Math.min(visit.lowest, seen.index);
        continue;
      }
      trail.pop();
      const parent = trail.at(-1);
      if (parent !== undefined) parent.lowest = Math.min(parent.lowest, visit.lowest);
      if (visit.lowest !== visit.index) continue;
      const members = open.splice(open.lastIndexOf(visit));
      for (const member of members) member.open = false;
      found.push(members.map(({ node }) => node));
    }
  }
  return found;
}

/** The shortest way round a component from its first node, without repeating that node at the end. */
export function cycleIn<T>(component: readonly T[], next: (node: T) => Iterable<T>): T[] {
  const members = new Set(component);
  const start = component[0]!;
  const ways = new Map<T, T | undefined>([[start, undefined]]);
  for (const node of ways.keys()) {
    for (const further of next(node)) {
      if (further === start) {
        const cycle = [];
        for (let at: T | undefined = node; at !== undefined; at = ways.get(at)) cycle.push(at);
        return cycle.reverse();
      }
      if (members.has(further) && !ways.has(further)) ways.set(further, node);
    }
  }
  return [start];
}
