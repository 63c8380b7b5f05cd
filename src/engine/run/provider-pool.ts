import { type ProviderAddress, providerId } from "../../addresses/provider.ts";
import type { Provider, ProviderFactory } from "../../providers/provider.ts";
import { identical } from "../../values/equality.ts";
import type { Value } from "../../values/value.ts";

/** The running providers of one command. A launch is slow, so validation, planning and applying share them. */
export class ProviderPool {
  readonly #started: Provider[] = [];
  readonly #first = new Map<string, { readonly provider: Provider; configured: boolean }>();
  readonly #configured = new Map<string, { readonly config: Value; readonly provider: Promise<Provider> }>();

  constructor(private readonly factories: ReadonlyMap<string, ProviderFactory>) {}

  /** A provider for calls that need no configuration: validation and functions. */
  any(address: ProviderAddress): Provider {
    return this.#firstOf(providerId(address)).provider;
  }

  /** The provider for one block's instance. It is set up anew only if its configuration changed or held unknowns. */
  configured(
    address: ProviderAddress,
    name: string,
    config: Value,
    setUp: (provider: Provider) => Promise<void>,
  ): Promise<Provider> {
    const known = this.#configured.get(name);
    if (known && (known.config === config || (!config.hasUnknown && identical(known.config, config)))) {
      this.#configured.set(name, { config, provider: known.provider });
      return known.provider;
    }
    const id = providerId(address);
    const first = this.#firstOf(id);
    const fresh = first.configured ? this.#start(id) : first.provider;
    first.configured = true;
    const provider = setUp(fresh).then(() => fresh);
    this.#configured.set(name, { config, provider });
    return provider;
  }

  /** Asks every provider to end what it is doing. One that cannot be reached has its own calls fail. */
  async stop(): Promise<void> {
    await Promise.allSettled(this.#started.map((provider) => provider.stop()));
  }

  #firstOf(id: string) {
    const first = this.#first.get(id) ?? { provider: this.#start(id), configured: false };
    this.#first.set(id, first);
    return first;
  }

  #start(id: string): Provider {
    const provider = this.factories.get(id)!.start();
    this.#started.push(provider);
    return provider;
  }
}
