import { fail } from "../../diagnostics/diagnostic.ts";
import type { Value } from "../../values/value.ts";
import { readChecked, storedData } from "../evaluate/data-source.ts";
import {
  configOf,
  InstanceSet,
  postconditionsHold,
  preconditionsHold,
  type ResourceInstance,
} from "../evaluate/resource-instance.ts";
import type { ResourceDeclaration } from "../graph/declaration.ts";
import type { ResourceChange } from "../plan/model.ts";
import { observed } from "../run/operations.ts";
import { eachInstance } from "../run/session.ts";
import { storedOrUnknown } from "../stored.ts";
import type { Applying } from "./applying.ts";
import { invokeTriggered } from "./invoke.ts";
import { makeObject } from "./make.ts";

/**
 * Makes a resource's instances, given the planned changes that leave one. `isWhole` says that every instance must have
 * such a change. Gives the instances, or undefined if one failed.
 */
export async function applyResource(
  applying: Applying,
  declaration: ResourceDeclaration,
  planned: readonly ResourceChange[],
  isWhole: boolean,
  urgency: number,
): Promise<readonly ResourceInstance[] | undefined> {
  const { walk, changes, prior } = applying;
  const instances = await InstanceSet.expand(walk, declaration);
  const expected = new Set(planned);
  const found = instances.all.filter(({ id }) => expected.has(changes.get(id)!));
  if (found.length !== planned.length || (isWhole && found.length !== instances.all.length))
    refuseOtherInstances(declaration);

  const { preconditions, postconditions } = declaration.resource;
  const hasConditions = preconditions.length + postconditions.length > 0;
  for (const instance of found) {
    const { action, after } = changes.get(instance.id)!;
    if (action === "no-op") instance.value = after;
  }
  const isBusy = ({ id }: ResourceInstance) => {
    const change = changes.get(id);
    return change && expected.has(change)
      ? hasConditions || change.action !== "no-op" || change.importing
      : hasConditions && !change && prior.has(id);
  };
  const succeeded = await eachInstance(
    walk.session,
    instances.all.filter(isBusy),
    (instance) => applyInstance(applying, instance),
    urgency,
  );
  instances.publish(({ id }) => storedOrUnknown(prior.get(id), declaration.schema));
  return succeeded ? found : undefined;
}

async function applyInstance(applying: Applying, instance: ResourceInstance): Promise<boolean> {
  const { walk, counts } = applying;
  const { id, address, declaration } = instance;
  const change = applying.changes.get(id);
  if (!(await preconditionsHold(walk, instance))) return false;
  if (change?.importing) {
    await applying.changer.catchUp();
    await observed(walk.session, address, "import", change.before, async () => change.before);
    counts.import++;
  }
  if (change === undefined) instance.value = storedOrUnknown(applying.prior.get(id), declaration.schema);
  else if (change.action === "read") instance.value = await readNow(applying, instance);
  else if (change.action !== "no-op") {
    if (declaration.resource.actionTriggers.length > 0) await invokeTriggered(applying, instance, "before");
    instance.value = await makeObject(applying, instance, change);
  }
  return postconditionsHold(walk, instance, instance.value!);
}

async function readNow({ walk, providers, journal }: Applying, instance: ResourceInstance): Promise<Value> {
  const provider = await providers.bind(instance.declaration.provider, instance, instance.id);
  const config = await configOf(walk, instance);
  // As with the peers, a check's data source that cannot be read is stored with its arguments alone.
  const value = (await readChecked(walk, instance, config, provider)) ?? config;
  await journal.append([{ kind: "result", object: instance.address, stored: storedData(instance, value, provider) }]);
  return value;
}

function refuseOtherInstances({ id, resource }: ResourceDeclaration): never {
  return fail(
    "The plan no longer holds",
    `${id} now has other instances than were planned. Something that they are computed from, such as a file, has changed. Plan again.`,
    resource.range,
  );
}
