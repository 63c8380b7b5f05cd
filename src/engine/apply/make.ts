import { randomBytes } from "node:crypto";
import { formatObject } from "../../addresses/resource.ts";
import { type Diagnostic, DiagnosticError, error } from "../../diagnostics/diagnostic.ts";
import type { RemoteObject } from "../../providers/provider.ts";
import type { StoredObject } from "../../state/model.ts";
import type { JournalRecord } from "../../state/records.ts";
import { Values } from "../../values/construct.ts";
import { identical } from "../../values/equality.ts";
import { unmarkDeep } from "../../values/marks.ts";
import { impliedType, writeOnlyAsNull } from "../../values/schema-values.ts";
import type { Value } from "../../values/value.ts";
import { unknownsAsNull } from "../../values/walk.ts";
import type { BoundProvider } from "../evaluate/provider-configs.ts";
import { type ResourceInstance, subjectOf, withMarks } from "../evaluate/resource-instance.ts";
import { contradictions } from "../objects/compatible.ts";
import { withBlocksPresent } from "../objects/legacy.ts";
import { type Proposal, proposeChange } from "../objects/propose-change.ts";
import { providerBug } from "../objects/provider-bug.ts";
import type { ResourceChange } from "../plan/model.ts";
import { errorsOf } from "../run/replies.ts";
import { encodeStored } from "../stored.ts";
import { type ApplyContext, objectToUpdate } from "./applying.ts";
import { forgetObject } from "./delete.ts";
import { provision } from "./provision.ts";

/** Creates or updates one instance's object, as planned. Gives its value. */
export async function makeObject(
  applying: ApplyContext,
  instance: ResourceInstance,
  change: ResourceChange,
  beforeProvisioners?: (instance: ResourceInstance) => void,
): Promise<Value> {
  const { walk, journal, changer, supervisor } = applying;
  const { declaration, address, id } = instance;
  const isUpdate = change.action === "update";
  const { bound, prior, proposal } = await proposeAsPlanned(applying, instance, change);
  if (walk.session.signal.aborted) throw new DiagnosticError([]);

  const stored = (object: RemoteObject, tainted: boolean) =>
    encodeStored(object, declaration.schema, {
      address,
      provider: bound.address,
      tainted,
      dependencies: applying.dependenciesOf(declaration),
      createBeforeDestroy: applying.createsFirst(declaration),
      skipDestroy: declaration.resource.skipDestroy,
    });
  // An update may turn out to change nothing, or only what is sensitive, which is no concern of the provider's.
  if (prior && identical(unmarkDeep(prior.value), unmarkDeep(proposal.planned.value))) {
    const { value } = proposal.planned;
    const records = [resultOf(stored({ ...prior, value }, false))];
    const refusals = supervisor ? await supervisor.afterMaking(change, value) : [];
    if (refusals.length > 0) throw new DiagnosticError(refusals);
    await changer.catchUp();
    if (proposal.action !== "no-op")
      return changer.run(address, "update", prior.value, async () => ({ value, records }));
    await journal.append(records);
    return value;
  }

  // This needs no step of its own: nothing real is touched, so nothing has to wait for it.
  if (change.action === "forget-then-create") await forgetObject(applying, applying.prior.get(id)!, change.before);
  const action = isUpdate ? "update" : "create";
  await changer.intend({ kind: "intent", object: address, action }, () => recordsOf(applying, change, undefined));
  return changer.run(address, action, prior?.value, async () => {
    const { made, errors } = await askProvider(applying, instance, bound, prior, proposal);
    if (made && supervisor) errors.push(...(await supervisor.afterMaking(change, made.value)));
    if (made && !isUpdate && declaration.resource.actionTriggers.length > 0)
      applying.taintable.set(id, stored(made, true));
    const provisioners = isUpdate ? [] : declaration.resource.provisioners.filter(({ when }) => when === "create");
    const isUnfinished = errors.length > 0 || provisioners.length > 0;
    const records = recordsOf(applying, change, made && stored(made, isUnfinished && !isUpdate));
    if (made && !isUnfinished) return { value: made.value, records };
    await changer.record(records);
    if (made === undefined || errors.length > 0) throw new DiagnosticError(errors);
    // Should a provisioner outlast the machine, the object is then in the state, and not only named as in flight.
    await changer.catchUp();
    instance.value = made.value;
    beforeProvisioners?.(instance);
    await provision(walk, address, provisioners, {
      module: instance.module,
      repeat: instance.repeat,
      self: made.value,
    });
    return { value: made.value, records: [resultOf(stored(made, false))] };
  });
}

/** Plans the object again. Throws if it would not come out as approved, or if the supervisor refuses it. */
export async function proposeAsPlanned(applying: ApplyContext, instance: ResourceInstance, change: ResourceChange) {
  const bound = await applying.providers.bind(instance.declaration.provider, instance, instance.id);
  const prior = objectToUpdate(applying, change);
  const proposal = await proposeChange(applying.walk, instance, bound, prior);
  checkAgainstPlan(instance, change, proposal);
  if (applying.supervisor) await applying.supervisor.beforeMaking(change, proposal.planned.value);
  return { bound, prior, proposal };
}

function resultOf(stored: StoredObject): JournalRecord {
  return { kind: "result", object: stored.address, stored };
}

/** Apply decides nothing new: it goes on only if planning again gives what was approved. */
function checkAgainstPlan(
  instance: ResourceInstance,
  change: ResourceChange,
  { action, planned, config }: Proposal,
): void {
  const faults =
    action === "replace"
      ? ["it was to be updated, and would now be replaced"]
      : contradictions(change.after, planned.value);
  if (config.hasUnknown) faults.push("some of its arguments are still unknown");
  if (faults.length === 0) return;
  const detail =
    `${instance.id} was left as it is, because it would not come out as planned:\n${faults.map((fault) => `  - ${fault}\n`).join("")}\n` +
    "Something that it is computed from, such as a file, has changed since the plan was made, or its provider has a bug. Plan again.";
  throw new DiagnosticError([
    { ...error("The plan no longer holds", detail, instance.declaration.resource.range), address: instance.id },
  ]);
}

/** `made` is undefined if the provider gave no object. It may give one together with errors. */
async function askProvider(
  { walk: { session } }: ApplyContext,
  instance: ResourceInstance,
  bound: BoundProvider,
  prior: RemoteObject | undefined,
  { planned, config, sensitivePaths, meta }: Proposal,
): Promise<{ made: RemoteObject | undefined; errors: Diagnostic[] }> {
  const { block } = instance.declaration.schema;
  const reply = await (await bound.get()).apply(instance.address.type, {
    prior: prior ? { ...prior, value: unmarkDeep(prior.value) } : { value: Values.null(impliedType(block)) },
    next: { ...planned, value: unmarkDeep(planned.value) },
    config: unmarkDeep(config),
    meta,
  });
  const subject = subjectOf(instance, config, planned.value, ...(prior ? [prior.value] : []));
  const errors = errorsOf(reply, subject, session.problems.report);
  const value = withMarks(writeOnlyAsNull(withBlocksPresent(reply.value, block), block), sensitivePaths, block);
  if (errors.length === 0) {
    const faults = reply.legacyTypes && value.kind !== "null" ? [] : contradictions(planned.value, value);
    if (value.hasUnknown) faults.push("it still has unknown values");
    if (faults.length > 0)
      errors.push(providerBug("Provider produced an inconsistent result", bound.address, subject, faults));
  }
  const known = unknownsAsNull(value);
  return {
    made: known.kind === "null" ? undefined : { value: known, private: reply.private, identity: reply.identity },
    errors,
  };
}

/** What the provider's answer does to the state. A new object and the setting aside of the old one count together. */
function recordsOf(
  { prior, deposed }: ApplyContext,
  { address, action }: ResourceChange,
  made: StoredObject | undefined,
): JournalRecord[] {
  const id = formatObject(address);
  const old = action.endsWith("-then-create") ? undefined : prior.get(id);
  const result: JournalRecord = { kind: "result", object: address, stored: made ?? old ?? null };
  if (action !== "create-then-delete" || made === undefined || old === undefined) return [result];
  const aside = { ...old, address: { ...address, deposed: randomBytes(4).toString("hex") } };
  deposed.set(id, aside);
  return [resultOf(aside), result];
}
