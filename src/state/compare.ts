import type { State, StoredObject } from "./model.ts";
import type { JournalRecord } from "./records.ts";
import { checksText, instanceText, outputText, providerText } from "./write-parts.ts";

/** Whether both would be written the same, apart from lineage and serial. */
export function sameContent(a: State, b: State): boolean {
  return differences(a, b).next().done === true;
}

/** The records that turn one state into the other. */
export function recordsBetween(before: State, after: State): JournalRecord[] {
  return [...differences(before, after)];
}

function* differences(before: State, after: State): Generator<JournalRecord> {
  for (const [key, { address }] of before.objects) {
    if (!after.objects.has(key)) yield { kind: "result", object: address, stored: null };
  }
  for (const [key, stored] of after.objects) {
    const old = before.objects.get(key);
    if (!old || !sameObject(old, stored)) yield { kind: "result", object: stored.address, stored };
  }
  for (const name of before.outputs.keys()) {
    if (!after.outputs.has(name)) yield { kind: "output", name, stored: null };
  }
  for (const [name, stored] of after.outputs) {
    const old = before.outputs.get(name);
    if (old !== stored && (!old || outputText(old) !== outputText(stored))) yield { kind: "output", name, stored };
  }
  if (checksText(before.checks) !== checksText(after.checks)) yield { kind: "checks", results: after.checks };
}

function sameObject(a: StoredObject, b: StoredObject): boolean {
  return a === b || (providerText(a.provider) === providerText(b.provider) && instanceText(a) === instanceText(b));
}
