import { ProviderPool } from "../../engine/run/provider-pool.ts";
import type { Provider, ProviderFactory, Reply } from "../../providers/provider.ts";

/** A plugin that fails at once is launched no more often than this. */
const SHORTEST_LIFE_MS = 2000;

/** Keeps a plugin running for each provider configuration, and replaces one that has crashed or could not be set up. */
export class RunningProviders {
  readonly #current = new Map<string, Generation>();

  constructor(private readonly factories: ReadonlyMap<string, ProviderFactory>) {}

  /** `key` names the provider configuration that the work is for. */
  async use<T>(key: string, work: (pool: ProviderPool) => Promise<T>): Promise<T> {
    const previous = this.#current.get(key);
    const generation = previous && !previous.isDue ? previous : new Generation(this.factories);
    this.#current.set(key, generation);
    if (previous !== generation && previous?.users === 0) void previous.close();
    generation.users++;
    try {
      return await work(generation.pool);
    } finally {
      if (--generation.users === 0 && this.#current.get(key) !== generation) await generation.close();
    }
  }
}

/** A pool remembers a failure for good, and never ends a provider. So it is replaced as a whole. */
class Generation {
  readonly pool: ProviderPool;
  users = 0;
  readonly #bornAt = performance.now();
  readonly #started: Provider[] = [];
  #isSpent = false;

  constructor(factories: ReadonlyMap<string, ProviderFactory>) {
    this.pool = new ProviderPool(new Map(Array.from(factories, ([id, factory]) => [id, this.#tracked(factory)])));
  }

  get isDue(): boolean {
    return this.#isSpent && performance.now() - this.#bornAt > SHORTEST_LIFE_MS;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#started.map((provider) => provider.close()));
  }

  #tracked(factory: ProviderFactory): ProviderFactory {
    let starts = 0;
    return {
      schema: () => factory.schema(),
      close: () => factory.close(),
      start: () => {
        // The settings have changed, as when they read a file, and the earlier provider is left over.
        if (++starts > 1) this.#isSpent = true;
        const provider = factory.start();
        this.#started.push(provider);
        return this.#watched(provider);
      },
    };
  }

  #watched(provider: Provider): Provider {
    return new Proxy(provider, {
      get: (target, method: keyof Provider) => {
        const call = target[method];
        if (typeof call !== "function") return call;
        return async (...args: unknown[]) => {
          try {
            const reply: Reply = await Reflect.apply(call, target, args);
            const isSetUp = method === "validateConfig" || method === "configure";
            if (isSetUp && reply.diagnostics.some(({ severity }) => severity === "error")) this.#isSpent = true;
            return reply;
          } catch (crash) {
            this.#isSpent = true;
            throw crash;
          }
        };
      },
    });
  }
}
