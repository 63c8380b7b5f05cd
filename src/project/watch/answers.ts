// What providers have answered, kept from one plan of a watch to the next. The engine plans as it always does, and a
// question that it has asked before is answered from here. So a real object is read once, a data source is read again
// when its arguments change, and only the instances that an edit reaches are validated and planned by their provider.
import { hash } from "node:crypto";
import { isBuiltIn, type ProviderAddress } from "../../addresses/provider.ts";
import { hasErrors } from "../../diagnostics/diagnostic.ts";
import type { Providers } from "../../engine/run/session.ts";
import type { Provider, RemoteObject, Reply } from "../../providers/provider.ts";
import type { ProviderLease } from "../../runtime/provider-lease.ts";
import { valueKey } from "../../values/equality.ts";
import { stringifyJson } from "../../values/json.ts";
import type { Value } from "../../values/value.ts";
import { childValues } from "../../values/walk.ts";
import { type Answer, NamedFiles } from "./named-files.ts";

type Part = string | number | boolean | undefined;

export class KeptAnswers {
  /** How many questions have gone to the present plugins. */
  calls = 0;
  readonly #files: NamedFiles;
  /** Those of the last plan without an error, of the last plan with one, and of the plan under way. */
  #ofWhole = new Map<string, Answer>();
  #ofErrored = new Map<string, Answer>();
  #present = new Map<string, Answer>();

  constructor(dir: string) {
    this.#files = new NamedFiles(dir);
  }

  /** The same providers, which are asked only what is new. The built-in one reads other states, which are kept apart. */
  around(lease: ProviderLease): Providers {
    const keeping = (provider: Provider, address: ProviderAddress, config?: Value) =>
      isBuiltIn(address) ? provider : this.#keeping(provider, digestOf([lease.buildOf(address), keyOf(config)]));
    return {
      any: (address) => keeping(lease.any(address), address),
      configured: async (address, name, config, setUp) =>
        keeping(await lease.configured(address, name, config, setUp), address, config),
      retire: (name) => lease.retire(name),
      stop: () => lease.stop(),
    };
  }

  /** Forgets the answers that are no longer asked for. A plan that failed may not have got as far as asking. */
  endPlan(plan: { readonly errored: boolean } | undefined): void {
    if (plan?.errored) this.#ofErrored = this.#present;
    else if (plan) [this.#ofWhole, this.#ofErrored] = [this.#present, new Map()];
    this.#present = new Map();
    this.#files.endPlan();
  }

  /** Ephemeral resources are left out: each plan opens and closes its own. */
  #keeping(provider: Provider, name: string): Provider {
    const keep = <R extends Reply>(parts: readonly Part[], ask: () => Promise<R>, config?: Value) =>
      this.#answer(digestOf([name, ...parts]), ask, config);
    return {
      ...provider,
      validate: (kind, type, config) =>
        keep(["validate", kind, type, keyOf(config)], () => provider.validate(kind, type, config), config),
      upgrade: (type, stored) =>
        keep(["upgrade", type, stringifyJson([stored.version, stored.json ?? null, stored.flat ?? null])], () =>
          provider.upgrade(type, stored),
        ),
      import: (type, by, mayDefer) =>
        keep(["import", type, mayDefer, ...("id" in by ? ["id", by.id] : [keyOf(by.identity)])], () =>
          provider.import(type, by, mayDefer),
        ),
      read: (type, current, meta, mayDefer) =>
        keep(["read", type, ...partsOf(current), keyOf(meta), mayDefer], () =>
          provider.read(type, current, meta, mayDefer),
        ),
      readData: (type, config, meta, address, mayDefer) =>
        keep(
          ["readData", type, keyOf(config), keyOf(meta), address, mayDefer],
          () => provider.readData(type, config, meta, address, mayDefer),
          config,
        ),
      plan: (type, request, mayDefer) => {
        const { prior, next, config, meta } = request;
        const parts = ["plan", type, ...partsOf(prior), ...partsOf(next), keyOf(config), keyOf(meta), mayDefer];
        return keep(parts, () => provider.plan(type, request, mayDefer), config);
      },
    };
  }

  async #answer<R extends Reply>(key: string, ask: () => Promise<R>, config: Value | undefined): Promise<R> {
    const known = this.#present.get(key) ?? this.#ofErrored.get(key) ?? this.#ofWhole.get(key);
    const answer = known && this.#files.isCurrent(known) ? known : await this.#ask(ask, config);
    this.#files.watch(answer);
    // An error may pass, so the next plan asks again.
    if (!hasErrors(answer.reply.diagnostics)) this.#present.set(key, answer);
    // The key begins with the method, which decides the type of the reply.
    return answer.reply as R;
  }

  #ask(ask: () => Promise<Reply>, config: Value | undefined): Promise<Answer> {
    this.calls++;
    return this.#files.askAbout(config, ask);
  }
}

function digestOf(parts: readonly Part[]): string {
  return hash("sha256", JSON.stringify(parts), "base64");
}

function partsOf({ value, private: bytes, identity }: RemoteObject): Part[] {
  return [keyOf(value), bytes, keyOf(identity)];
}

/** With what is known of each unknown, since a provider is told that too. */
function keyOf(value: Value | undefined): string | undefined {
  return value && valueKey(value) + refinementsIn(value);
}

function refinementsIn(value: Value): string {
  if (value.kind !== "unknown") return value.hasUnknown ? childValues(value).map(refinementsIn).join() : "";
  return JSON.stringify(value.refinements, (_, part) => (typeof part === "bigint" ? String(part) : part));
}
