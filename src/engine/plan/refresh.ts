import { formatProvider, providerId } from "../../addresses/provider.ts";
import { formatDeclaration, type InstanceAddress } from "../../addresses/resource.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import type { Provider, RemoteObject, ResourceSchema, StoredAttributes } from "../../providers/provider.ts";
import { sameObject } from "../../state/compare.ts";
import type { StoredObject } from "../../state/model.ts";
import { withMarks } from "../evaluate/resource-instance.ts";
import type { ObjectAccess } from "../objects/access.ts";
import { failProviderBug } from "../objects/provider-bug.ts";
import { normalized, readObject } from "../objects/read.ts";
import { checkReply, type DiagnosticSubject } from "../run/replies.ts";
import type { Session } from "../run/session.ts";
import { decodeIdentity, encodeStored, type ObjectMetadata } from "../stored.ts";
import type { PlanningContext } from "./draft.ts";

/** Brings a stored object up to its provider's schema and to reality, and notes the drift. Undefined if it is gone. */
export async function refreshStored(
  planning: PlanningContext,
  stored: StoredObject,
  access: ObjectAccess,
): Promise<RemoteObject | undefined> {
  const { draft, mode, walk } = planning;
  const { address, schema } = access;
  const previousAddress = draft.originOf(access.subject.address);
  const before =
    (previousAddress && (await convertMoved(walk.session, stored, previousAddress, access))) ??
    (await upgrade(walk.session, stored, access));
  const after = planning.refresh ? await readObject(walk.session, before, access) : before;

  const isGone = after.value.kind === "null";
  const isSame = after.value === before.value;
  if (
    address.deposed === undefined &&
    mode !== "destroy" &&
    (!isSame || (previousAddress && mode === "refresh-only"))
  ) {
    const action = isSame ? "no-op" : isGone ? "delete" : "update";
    const provider = access.provider.address;
    draft.drifted.add(access.subject.address);
    draft.drift.push({
      address,
      previousAddress,
      provider,
      schema,
      action,
      before: before.value,
      after: after.value,
      replacePaths: [],
    });
  }
  if (isGone) draft.objects.delete(access.subject.address);
  return isGone ? undefined : after;
}

/** Puts an object in the plan's prior state. */
export function keepPrior(
  { draft }: PlanningContext,
  id: string,
  object: RemoteObject,
  schema: ResourceSchema,
  metadata: ObjectMetadata,
): void {
  const fresh = encodeStored(object, schema, metadata);
  const old = draft.objects.get(id);
  // Keep the old object if nothing changed: that saves memory, and lets the apply compare by identity.
  if (!old || !sameObject(old, fresh)) draft.objects.set(id, fresh);
}

/** Has the provider take over an object that a `moved` block brings from another type or provider. */
async function convertMoved(
  session: Session,
  stored: StoredObject,
  origin: InstanceAddress,
  access: ObjectAccess,
): Promise<RemoteObject | undefined> {
  const { address, schema, subject } = access;
  // A move that only adds or removes keys may be an implied one.
  if (formatDeclaration(origin) === formatDeclaration(address)) return undefined;
  const isSameType = origin.type === address.type;
  if (isSameType && providerId(stored.provider.provider) === providerId(access.provider.address.provider))
    return undefined;
  const reply = await (await access.provider.get()).move(address.type, {
    sourceProvider: formatProvider(stored.provider.provider),
    sourceType: origin.type,
    source: attributesOf(stored),
    sourcePrivate: stored.private,
    sourceIdentity: stored.identity,
  });
  // A fork or a beta edition of a provider reads the original's objects, though it may know nothing of moves.
  if (isSameType && reply.diagnostics.some(({ severity }) => severity === "error")) return undefined;
  const { value, identity } = checkReply(reply, subject, session.problems.report);
  if (value.kind === "null")
    failProviderBug("Provider lost a moved object", access.provider.address, subject, [
      `the move from ${origin.type} gave null`,
    ]);
  return {
    value: withMarks(normalized(value, schema), stored.sensitivePaths, schema.block),
    private: reply.private,
    identity,
  };
}

function attributesOf({ schemaVersion, attributes, flatAttributes }: StoredObject): StoredAttributes {
  return { version: schemaVersion, json: attributes, flat: flatAttributes };
}

async function upgrade(session: Session, stored: StoredObject, access: ObjectAccess): Promise<RemoteObject> {
  const { address, schema, subject } = access;
  const provider = await access.provider.get();
  if (stored.schemaVersion > schema.version) failNewer(subject, session);
  const { value } = checkReply(
    await provider.upgrade(address.type, attributesOf(stored)),
    subject,
    session.problems.report,
  );
  if (value.kind === "null")
    failProviderBug("Provider lost a stored object", access.provider.address, subject, ["the upgrade gave null"]);
  const identity = stored.identity && (await upgradeIdentity(session, provider, stored.identity, access));
  return {
    value: withMarks(normalized(value, schema), stored.sensitivePaths, schema.block),
    private: stored.private,
    identity,
  };
}

async function upgradeIdentity(
  session: Session,
  provider: Provider,
  stored: NonNullable<StoredObject["identity"]>,
  access: ObjectAccess,
) {
  const { address, schema, subject } = access;
  if (schema.identity === undefined) return undefined;
  if (stored.version > schema.identity.version) failNewer(subject, session);
  if (stored.version === schema.identity.version) return decodeIdentity(stored, schema);
  return checkReply(
    await provider.upgradeIdentity(address.type, stored.version, stored.json),
    subject,
    session.problems.report,
  ).value;
}

function failNewer({ address }: DiagnosticSubject, { optionNames }: Session): never {
  return fail(
    "Object written by a newer provider",
    `A later version of its provider stored ${address}, and this one cannot read it. Allow that version, and run ${optionNames.initUpgrade}.`,
  );
}
