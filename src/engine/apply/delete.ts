import { formatDeclaration, formatObject } from "../../addresses/resource.ts";
import { DiagnosticError } from "../../diagnostics/diagnostic.ts";
import type { StoredObject } from "../../state/model.ts";
import { Values } from "../../values/construct.ts";
import { unmarkDeep } from "../../values/marks.ts";
import { impliedType } from "../../values/schema-values.ts";
import type { Value } from "../../values/value.ts";
import { newModuleInstance } from "../evaluate/module-instance.ts";
import { withSensitivity } from "../evaluate/resource-instance.ts";
import { removalOf } from "../graph/removals.ts";
import { accessToStored } from "../objects/access.ts";
import { providerBug } from "../objects/provider-bug.ts";
import type { ResourceChange } from "../plan/model.ts";
import { observed } from "../run/operations.ts";
import { errorsOf } from "../run/replies.ts";
import { encodeStored } from "../stored.ts";
import type { Applying } from "./applying.ts";
import { provision } from "./provision.ts";

/** Deletes or forgets the object that a change does away with. */
export async function removeObject(applying: Applying, change: ResourceChange): Promise<void> {
  const { walk, journal, counts } = applying;
  const stored = (change.action === "create-then-delete" ? applying.deposed : applying.prior).get(
    formatObject(change.address),
  )!;
  const isForgotten = change.action === "forget";
  await observed(walk.session, stored.address, isForgotten ? "forget" : "delete", change.before, async () => {
    if (isForgotten) await journal.append([{ kind: "result", object: stored.address, stored: null }]);
    else await deleteObject(applying, change, stored);
    return Values.dynamicNull;
  });
  counts[isForgotten ? "forget" : "remove"]++;
}

async function deleteObject(applying: Applying, change: ResourceChange, stored: StoredObject): Promise<void> {
  const { walk, journal } = applying;
  const { address } = stored;
  const { before, beforeIdentity: identity } = change;
  const { schema, meta, provider: bound, subject: about } = await accessToStored(walk, applying.providers, stored);
  const provider = await bound.get();
  // As with the peers, an object that was never finished, or has been set aside, is not provisioned on its way out.
  if (!stored.tainted && address.deposed === undefined) await provisionBeforeDelete(applying, stored, before);

  const absent = Values.null(impliedType(schema.block));
  await journal.append([{ kind: "intent", object: address, action: "delete" }]);
  const reply = await provider.apply(address.type, {
    prior: { value: unmarkDeep(before), private: stored.private, identity },
    next: { value: absent, private: change.private ?? stored.private, identity },
    config: absent,
    meta,
  });
  const subject = { ...about, values: [before] };
  const errors = errorsOf(reply, subject, walk.session.problems.report);
  const remains = reply.value.kind === "null" || reply.value.kind === "unknown" ? undefined : reply;
  if (errors.length === 0 && remains)
    errors.push(
      providerBug("Provider produced an inconsistent result", bound.address, subject, [
        "the deleted object is still there",
      ]),
    );
  const kept = remains
    ? encodeStored({ ...remains, value: withSensitivity(remains.value, before, schema.block) }, schema, stored)
    : stored;
  await journal.append([{ kind: "result", object: address, stored: errors.length === 0 ? null : kept }]);
  if (errors.length > 0) throw new DiagnosticError(errors);
}

async function provisionBeforeDelete({ walk }: Applying, { address }: StoredObject, self: Value): Promise<void> {
  const { resources, removals } = walk.session.graph;
  const declaration = resources.get(formatDeclaration(address));
  const owner = declaration ? { ...declaration.resource, module: declaration.module } : removalOf(removals, address);
  const provisioners = owner?.provisioners.filter(({ when }) => when === "destroy") ?? [];
  if (owner === undefined || provisioners.length === 0) return;
  // These may name only the object and its key, so the module's instance, which may be gone, is not needed.
  await provision(walk, address, provisioners, {
    module: newModuleInstance(owner.module, undefined),
    repeat: { key: address.key },
    self,
  });
}
