import { attempt, fail } from "../diagnostics/diagnostic.ts";
import { didYouMean } from "../diagnostics/suggest.ts";
import { DOMAIN, type Kind } from "./kinds.ts";
import { type Ref, readSpec } from "./spec.ts";
import { stateSecretName } from "./state-secret.ts";
import type { Listed } from "./watch.ts";

/** Its value answers a doubt: nothing exists that the state lacks. */
export const ABSENT_ANNOTATION = `${DOMAIN}/confirm-absent`;

/** What is remembered of an object between reconciles. */
export interface Entry {
  readonly kind: Kind;
  readonly namespace: string;
  readonly name: string;
  readonly isDeleted: boolean;
  /** The keys of the Secrets that its references read. */
  readonly reads: readonly string[];
  /** Changes when the object needs a reconcile, which its status and finalizers do not cause. */
  readonly fingerprint: string;
}

/** An object goes by the key of its state's Secret, so a reference of either sort is to a Secret's key. */
export function keyOf(namespace: string, secretName: string): string {
  return `${namespace}/${secretName}`;
}

export function objectKey(kind: Kind, namespace: string, name: string): string {
  return keyOf(namespace, stateSecretName(kind, name));
}

export function titleOf({ kind, namespace, name }: Entry): string {
  return `${kind.kind} ${namespace}/${name}`;
}

/** Which objects there are, and which refer to which. It tells `wake` of each that has cause for a reconcile. */
export class Catalog {
  readonly entries = new Map<string, Entry>();
  readonly #readers = new Map<string, Set<string>>();
  readonly #kindsByName = new Map<string, Kind[]>();

  constructor(
    kinds: readonly Kind[],
    private readonly wake: (key: string) => void,
  ) {
    for (const kind of kinds) this.#kindsByName.set(kind.kind, [...(this.#kindsByName.get(kind.kind) ?? []), kind]);
  }

  see(kind: Kind, { metadata, spec }: Listed): void {
    const { namespace, name, uid, generation, deletionTimestamp, annotations } = metadata;
    const key = objectKey(kind, namespace, name);
    const fingerprint = [uid, generation, deletionTimestamp, annotations?.[ABSENT_ANNOTATION]].join();
    const previous = this.entries.get(key);
    if (previous?.fingerprint === fingerprint) return;
    const reads = this.#secretsReadBy(kind, spec).map((secret) => keyOf(namespace, secret));
    this.#replace(key, { kind, namespace, name, isDeleted: deletionTimestamp !== undefined, reads, fingerprint });
    if (!previous) this.wakeReaders(key);
  }

  forget(key: string): void {
    this.#replace(key, undefined);
    this.wakeReaders(key);
  }

  wakeReaders(key: string): void {
    for (const reader of this.#readers.get(key) ?? []) this.wake(reader);
  }

  /** The objects that must go before this one. Those in a circle with it do not count once they are deleted too. */
  holdersOf(key: string): Entry[] {
    const needed = new Set([key]);
    for (const one of needed) for (const next of this.entries.get(one)?.reads ?? []) needed.add(next);
    return [...(this.#readers.get(key) ?? [])].flatMap((reader) => {
      const entry = this.entries.get(reader)!;
      return entry.isDeleted && needed.has(reader) ? [] : entry;
    });
  }

  /** The kind that a reference means: that of the referrer's own provider, or else the only one of its name. */
  kindOf(from: Kind, { kind: name, group }: Ref): Kind {
    const named = (this.#kindsByName.get(name) ?? []).filter((kind) => !group || kind.group === group);
    const found = named.length === 1 ? named[0] : named.find((kind) => kind.group === from.group);
    if (found) return found;
    const problem =
      named.length > 0
        ? `Several providers have a kind ${name}. Set group to one of ${named.map((kind) => kind.group).join(", ")}.`
        : `${group ?? "This controller"} has no kind ${name}.${didYouMean(name, this.#kindsByName.keys())}`;
    return fail("Invalid reference", problem);
  }

  /** What is wrong with a spec is for its reconcile to report. */
  #secretsReadBy(from: Kind, spec: unknown): string[] {
    const quietly = <T>(work: () => T) => attempt(() => {}, work);
    const secretOf = (ref: Ref) =>
      ref.key === undefined ? stateSecretName(this.kindOf(from, ref), ref.name) : ref.name;
    return Object.values(quietly(() => readSpec(spec).refs) ?? {}).flatMap((ref) => quietly(() => secretOf(ref)) ?? []);
  }

  #replace(key: string, entry: Entry | undefined): void {
    const released = this.entries.get(key)?.reads ?? [];
    for (const read of released) {
      const readers = this.#readers.get(read);
      if (readers?.delete(key) && readers.size === 0) this.#readers.delete(read);
    }
    for (const read of entry?.reads ?? []) this.#readers.set(read, (this.#readers.get(read) ?? new Set()).add(key));
    if (entry) this.entries.set(key, entry);
    else this.entries.delete(key);
    this.wake(key);
    for (const read of released) if (this.entries.get(read)?.isDeleted) this.wake(read);
  }
}
