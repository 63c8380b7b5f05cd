import {
  formatDeclaration,
  formatInstance,
  formatModule,
  formatModulePath,
  type InstanceAddress,
} from "../../addresses/resource.ts";
import { type Target, targetContains } from "../../addresses/target.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import type { StoredObject } from "../../state/model.ts";
import { type Declaration, type Graph, isResource, withNeeds } from "../graph/declaration.ts";
import { providerOfStored } from "../graph/provider-binding.ts";
import type { MovedState } from "./moves/apply.ts";

export interface Filters {
  readonly targets: readonly Target[];
  readonly excludes: readonly Target[];
}

/** The part of the configuration and the state that a plan covers. */
export interface Selection {
  /** What is evaluated, each after all that it needs. */
  readonly declarations: readonly Declaration[];
  /** Whether a root output, which may have left the configuration, is planned. */
  hasOutput(name: string): boolean;
  has(instance: InstanceAddress): boolean;
}

export function isFiltered({ targets, excludes }: Filters): boolean {
  return targets.length + excludes.length > 0;
}

/** A target takes along what it depends on; an exclusion, what depends on it. */
export function selectToChange(graph: Graph, objects: MovedState["objects"], filters: Filters): Selection {
  if (!isFiltered(filters)) return { declarations: graph.declarations, hasOutput: () => true, has: () => true };
  const { targets, excludes } = filters;
  const isTargeting = targets.length > 0;
  const filter = isTargeting ? targets : excludes;
  const resources = [...graph.resources.values()];
  const named = new Set(resources.filter(({ id }) => filter.some((target) => mayContain(target, id))));
  const passes = (instance: InstanceAddress) =>
    filter.some((target) => targetContains(target, instance)) === isTargeting;

  const chosen = isTargeting ? [...named] : resourcesLeft(graph, named, excludes);
  const strays = [...objects.values()].filter(
    ({ address }) => address.mode === "managed" && !graph.resources.has(formatDeclaration(address)) && passes(address),
  );
  const triggers = graph.declarations.filter(
    (declaration) => declaration.kind === "triggers" && chosen.includes(declaration.resource),
  );
  const imports = graph.declarations.filter(
    (one) =>
      one.kind === "import" &&
      filter.some((target) => mayContain(target, formatDeclaration(one.import.resource))) === isTargeting,
  );
  const needed = withNeeds([
    ...chosen,
    ...triggers,
    ...(isTargeting ? imports : []),
    ...strays.map((stored) => providerOfStored(graph, stored)),
  ]);
  const outputs = rootOutputs(graph).filter((output) => {
    const sources = [...withNeeds([output])].filter(isResource);
    return sources.length > 0 && sources.every((source) => needed.has(source));
  });
  return {
    declarations: inGraphOrder(graph, [...needed, ...outputs]),
    hasOutput: (name) => outputs.some(({ output }) => output.name === name),
    has(instance) {
      const declaration = graph.resources.get(formatDeclaration(instance));
      return declaration === undefined || named.has(declaration) ? passes(instance) : needed.has(declaration);
    },
  };
}

function resourcesLeft(graph: Graph, named: ReadonlySet<Declaration>, excludes: readonly Target[]): Declaration[] {
  const keyless = excludes.filter(
    (target) =>
      target.module.every(({ key }) => key === undefined) && (target.kind === "module" || target.key === undefined),
  );
  const affected = new Set(named);
  for (const declaration of graph.declarations)
    if ([...declaration.needs].some((need) => affected.has(need))) affected.add(declaration);
  return [...graph.resources.values()].filter((resource) =>
    named.has(resource) ? !keyless.some((target) => mayContain(target, resource.id)) : !affected.has(resource),
  );
}

/** In a destroy it is the other way round: a target takes its dependents along, and an exclusion keeps its dependencies. */
export function selectToDestroy(graph: Graph, objects: MovedState["objects"], filters: Filters): Selection {
  const has = destroyFilter(graph, objects, filters);
  const doomed = [...objects.values()].filter(({ address }) => has(address));
  const providers = doomed
    .filter(({ address }) => address.mode === "managed")
    .map((stored) => providerOfStored(graph, stored));
  const variables = [...graph.root.declarations.values()].filter(({ kind }) => kind === "variable");
  return {
    declarations: inGraphOrder(graph, [...providers, ...variables]),
    has,
    hasOutput: () => !isFiltered(filters),
  };
}

function destroyFilter(graph: Graph, objects: MovedState["objects"], { targets, excludes }: Filters): Selection["has"] {
  if (!isFiltered({ targets, excludes })) return () => true;
  const isTargeting = targets.length > 0;
  const isNamed = (instance: InstanceAddress) =>
    [...targets, ...excludes].some((target) => targetContains(target, instance));
  const links = new Map<string, Set<string>>();
  for (const [dependent, dependency] of dependencyPairs(graph, objects.values())) {
    const [from, to] = isTargeting ? [dependency, dependent] : [dependent, dependency];
    links.set(from, (links.get(from) ?? new Set<string>()).add(to));
  }
  const named = [...objects.values()].map(({ address }) => address).filter(isNamed);
  const related = relatedTo(named, links);
  return (instance) => {
    const scopes = related.get(formatDeclaration(instance));
    const isRelated = [...instance.module.keys(), instance.module.length].some((depth) =>
      scopes?.has(formatModule(instance.module.slice(0, depth))),
    );
    return (isRelated || isNamed(instance)) === isTargeting;
  };
}

/**
 * The declarations that the links lead to, each with the module instances within which they do. A link between two
 * blocks of a repeated module does not reach from one instance of the module into another.
 */
function relatedTo(instances: readonly InstanceAddress[], links: ReadonlyMap<string, ReadonlySet<string>>) {
  const related = new Map<string, Set<string>>();
  const queue = instances.map((address) => ({ id: formatDeclaration(address), scope: address.module }));
  for (const from of queue) {
    for (const id of links.get(from.id) ?? []) {
      const scope = from.scope.filter((_, depth) =>
        mayContain({ kind: "module", module: from.scope.slice(0, depth + 1) }, id),
      );
      const scopes = related.get(id) ?? new Set<string>();
      if (id === from.id || scopes.has(formatModule(scope))) continue;
      related.set(id, scopes.add(formatModule(scope)));
      queue.push({ id, scope });
    }
  }
  return related;
}

function* dependencyPairs(graph: Graph, objects: Iterable<StoredObject>): Generator<[string, string]> {
  for (const { id, needs } of graph.declarations) for (const need of needs) yield [id, need.id];
  for (const { address, dependencies } of objects)
    for (const dependency of dependencies) yield [formatDeclaration(address), dependency];
}

/** For `-invoke`: what the given declarations need, and nothing else. */
export function selectNeedsOf(graph: Graph, wanted: readonly Declaration[]): Selection {
  const declarations = inGraphOrder(graph, wanted);
  const ids = new Set(declarations.map(({ id }) => id));
  return { declarations, hasOutput: () => false, has: (instance) => ids.has(formatDeclaration(instance)) };
}

/** A plan that covers one end of a move would leave the state saying what no configuration says. */
export function checkMovesAreSelected({ objects, origins }: MovedState, { targets, excludes }: Filters): void {
  if (!isFiltered({ targets, excludes })) return;
  const ends = [...origins].flatMap(([id, origin]) => [origin, objects.get(id)!.address]);
  const isLeftOut = (end: InstanceAddress) =>
    [...targets, ...excludes].some((target) => targetContains(target, end)) !== targets.length > 0;
  const missing = [...new Set(ends.filter(isLeftOut).map(formatInstance))];
  if (missing.length === 0) return;
  const remedy =
    targets.length > 0
      ? `Add ${missing.map((address) => `-target='${address}'`).join(" ")}`
      : `Do not exclude ${missing.join(", ")}`;
  fail(
    "Moved objects are left out",
    `Objects have moved, and a plan must cover both ends of each move. ${remedy}, or plan everything.`,
  );
}

export function inGraphOrder(graph: Graph, wanted: Iterable<Declaration>): Declaration[] {
  const needed = withNeeds(wanted);
  return graph.declarations.filter((declaration) => needed.has(declaration));
}

function rootOutputs({ root }: Graph) {
  return [...root.declarations.values()].filter((declaration) => declaration.kind === "output");
}

/** Whether the target names any instance of the declaration with this id. */
function mayContain(target: Target, id: string): boolean {
  return target.kind === "resource"
    ? formatDeclaration(target) === id
    : id.startsWith(`${formatModulePath(target.module.map(({ name }) => name))}.`);
}
