import { compareObjects, formatInstance, formatModule } from "../addresses/resource.ts";
import { containedIn, formatTarget, type Target } from "../addresses/target.ts";
import { fail } from "../diagnostics/diagnostic.ts";
import { didYouMean } from "../diagnostics/suggest.ts";
import type { State, StoredObject } from "./model.ts";

/** Deposed objects too, in the order in which the peers list them. No target means all. */
export function objectsIn(state: State, targets: readonly Target[] = []): StoredObject[] {
  const isWanted = targets.length === 0 ? () => true : containedIn(targets);
  return [...state.objects.values()]
    .filter(({ address }) => isWanted(address))
    .sort((a, b) => compareObjects(a.address, b.address));
}

/** The addresses of their instances, each once. */
export function instanceNames(objects: readonly StoredObject[]): string[] {
  return [...new Set(objects.map(({ address }) => formatInstance(address)))];
}

export function refuseAbsent(state: State, target: Target): never {
  const name = formatTarget(target);
  const [first] = objectsIn(state, [target]);
  const inside =
    first &&
    (target.kind === "module"
      ? formatModule(first.address.module.slice(0, target.module.length))
      : formatInstance(first.address));
  const hint =
    inside && inside !== name
      ? ` It has instances with keys: name one, as in ${inside}.`
      : didYouMean(name, instanceNames(objectsIn(state))) || ' "terrane state list" shows what it has.';
  return fail("Not in the state", `The state has nothing at ${name}.${hint}`);
}
