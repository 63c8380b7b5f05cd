import { formatResourceName, type InstanceAddress, type InstanceKey } from "../../../addresses/resource.ts";
import type { Target } from "../../../addresses/target.ts";
import type { Range } from "../../../diagnostics/source.ts";
import { components } from "../../graph/components.ts";
import { type ModuleNode, modulesIn } from "../../graph/declaration.ts";

/** Stands for every key of a step. */
export const ANY_KEY = null;

/** An address as a row of steps: the module calls, and perhaps a resource last. */
export type Pattern = readonly { readonly name: string; readonly key: InstanceKey | typeof ANY_KEY }[];

/** A `moved` block at one place in the tree of modules. `from` and `to` are relative to that place. */
export interface Statement {
  readonly module: ModuleNode;
  readonly from: Target;
  readonly to: Target;
  /** Neither end has a key, so every instance moves and keeps its own. */
  readonly isWhole: boolean;
  /** Both from the root. */
  readonly source: Pattern;
  readonly destination: Pattern;
  readonly range: Range;
}

export function stepsOf(target: Target | (InstanceAddress & { kind?: undefined })): Pattern {
  const calls = target.module.map(({ name, key }) => ({ name: `module.${name}`, key }));
  return target.kind === "module" ? calls : [...calls, { name: formatResourceName(target), key: target.key }];
}

export function statementsIn(root: ModuleNode): Statement[] {
  return modulesIn(root).flatMap((module) =>
    module.config.module.moves.map(({ from, to, range }) => {
      const isWhole = [from, to].every((end) => stepsOf(end).at(-1)!.key === undefined);
      const absolute = (end: Target): Pattern => {
        const steps = stepsOf(end);
        const outer = module.config.path.map((name) => ({ name: `module.${name}`, key: ANY_KEY }));
        return [...outer, ...(isWhole ? steps.with(-1, { ...steps.at(-1)!, key: ANY_KEY }) : steps)];
      };
      return { module, from, to, isWhole, source: absolute(from), destination: absolute(to), range };
    }),
  );
}

/** Whether some object can lie under both. */
export function overlap(a: Pattern, b: Pattern): boolean {
  return a.every(({ name, key }, depth) => {
    const other = b[depth];
    return (
      other === undefined || (other.name === name && (key === other.key || key === ANY_KEY || other.key === ANY_KEY))
    );
  });
}

/** The pattern without its keys: for a resource, what `formatDeclaration` gives. */
export function declarationOf(pattern: Pattern): string {
  return pattern.map(({ name }) => name).join(".");
}

/** Finds the statements that can touch a pattern, without comparing every pair. */
export function neighbours(statements: readonly Statement[]): (statement: Statement) => readonly Statement[] {
  const ofModules = statements.filter(({ from }) => from.kind === "module");
  const arriving = new Map<string, Statement[]>();
  for (const statement of statements.filter(({ from }) => from.kind === "resource")) {
    const id = declarationOf(statement.destination);
    if (!arriving.has(id)) arriving.set(id, []);
    arriving.get(id)!.push(statement);
  }
  return ({ from, source }) =>
    from.kind === "module" ? statements : [...ofModules, ...(arriving.get(declarationOf(source)) ?? [])];
}

export function inOrder(statements: readonly Statement[]): Statement[] {
  const near = neighbours(statements);
  return components(statements, (later) =>
    near(later).filter((earlier) => earlier !== later && comesBefore(earlier, later)),
  ).flat();
}

/** A chain runs from its start. Things leave a module before it moves, and enter it after. */
function comesBefore(a: Statement, b: Statement): boolean {
  return (
    overlap(a.destination, b.source) ||
    (a.source.length > b.source.length && overlap(a.source, b.source)) ||
    (a.destination.length < b.destination.length && overlap(a.destination, b.destination))
  );
}
