import { storedData } from "../evaluate/data-source.ts";
import type { Evaluator } from "../evaluate/declarations.ts";
import { inspectResource, readIfKnown } from "../evaluate/inspect.ts";
import type { ResourceDeclaration } from "../graph/declaration.ts";
import { eachInstance } from "../run/session.ts";
import { planRemoval } from "./deletes.ts";
import type { Planning } from "./draft.ts";

/** In a destroy, only resources that a provider block needs are evaluated, and references to them read the prior state. */
export async function planNeededForDestroy(
  planning: Planning,
  evaluator: Evaluator,
  declaration: ResourceDeclaration,
): Promise<boolean> {
  const { walk, draft, selection } = planning;
  if (declaration.resource.mode === "data") {
    return inspectResource(evaluator, declaration, draft.objects, async (instance) => {
      const value =
        planning.refresh || !draft.objects.has(instance.id) ? await readIfKnown(evaluator, instance) : undefined;
      if (value)
        draft.objects.set(
          instance.id,
          storedData(instance, value, await planning.providers.bind(declaration.provider, instance, instance.id)),
        );
      return value;
    });
  }
  const doomed = (draft.stored.get(declaration.id) ?? []).filter(({ address }) => selection.has(address));
  return (
    (await eachInstance(walk.session, doomed, (stored) => planRemoval(planning, stored))) &&
    inspectResource(evaluator, declaration, draft.objects)
  );
}
