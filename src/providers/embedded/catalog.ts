import type { ProviderFactory } from "../provider.ts";

/** What a plugin would have had as its working folder and environment. */
export interface Surroundings {
  readonly dir: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface EmbeddedProvider {
  /** The release of the real plugin that it mirrors. */
  readonly version: string;
  load(surroundings: Surroundings): Promise<ProviderFactory>;
}

/** By provider id. */
export const EMBEDDED_PROVIDERS: ReadonlyMap<string, EmbeddedProvider> = new Map<string, EmbeddedProvider>([
  ["hashicorp/null", { version: "3.3.0", load: async () => (await import("./null.ts")).nullProvider() }],
]);
