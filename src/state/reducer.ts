import { formatObject } from "../addresses/resource.ts";
import { copyEntries } from "../values/key-order.ts";
import type { State } from "./model.ts";
import type { Intent, JournalRecord } from "./records.ts";

/** A state, and the operations on it that have begun and not ended, by address. */
export interface Ledger {
  readonly state: State;
  readonly inFlight: ReadonlyMap<string, Intent>;
}

export function ledgerOf(state: State): Ledger {
  return { state, inFlight: new Map() };
}

/**
 * The one reducer, for a live apply and for recovery. A record sets its subject outright, so a journal may be replayed
 * over any snapshot that was taken from it. A call copies the state: fold many records at a time.
 */
export function fold(ledger: Ledger, records: Iterable<JournalRecord>): Ledger {
  const objects = copyEntries(ledger.state.objects);
  const outputs = new Map(ledger.state.outputs);
  const inFlight = new Map(ledger.inFlight);
  let { checks } = ledger.state;
  for (const record of records) {
    switch (record.kind) {
      case "intent":
        inFlight.set(formatObject(record.object), record);
        break;
      case "result": {
        const key = formatObject(record.object);
        inFlight.delete(key);
        put(objects, key, record.stored);
        break;
      }
      case "output":
        put(outputs, record.name, record.stored);
        break;
      case "checks":
        checks = record.results;
        break;
    }
  }
  return { state: { ...ledger.state, objects, outputs, checks }, inFlight };
}

function put<T>(map: Map<string, T>, key: string, value: T | null): void {
  if (value === null) map.delete(key);
  else map.set(key, value);
}
