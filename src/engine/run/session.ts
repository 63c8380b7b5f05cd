import type { ProviderAddress } from "../../addresses/provider.ts";
import type { Config } from "../../config/model.ts";
import type { Range } from "../../diagnostics/source.ts";
import type { ProviderFactory } from "../../providers/provider.ts";
import type { Value } from "../../values/value.ts";
import type { EngineEvent } from "../events.ts";
import { buildGraph } from "../graph/build.ts";
import type { Graph } from "../graph/declaration.ts";
import type { Schemas } from "../schemas.ts";
import { Problems } from "./problems.ts";
import { ProviderPool } from "./provider-pool.ts";
import { Slots } from "./slots.ts";

const DEFAULT_PARALLELISM = 10;

export interface InstalledProviders {
  /** Both by `providerId`. */
  readonly factories: ReadonlyMap<string, ProviderFactory>;
  readonly addresses: ReadonlyMap<string, ProviderAddress>;
}

/** What the engine knows of the world around it. */
export interface Surroundings {
  readonly dir: string;
  readonly startDir: string;
  readonly home: string | undefined;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly workspace: string;
  readonly parallelism?: number | undefined;
  readonly signal: AbortSignal;
  emit(event: EngineEvent): void;
}

/** The values that were given for the root module's variables, and where. */
export type GivenValues = ReadonlyMap<string, { readonly value: Value; readonly range: Range | undefined }>;

/** What the phases of one command share. */
export interface Session extends Surroundings {
  readonly graph: Graph;
  readonly schemas: Schemas;
  readonly providers: ProviderPool;
  readonly problems: Problems;
  readonly slots: Slots;
}

export async function loadSchemas({ factories, addresses }: InstalledProviders): Promise<Schemas> {
  const loads = [...factories].map(
    async ([id, factory]) => [id, { address: addresses.get(id)!, schema: await factory.schema() }] as const,
  );
  return new Map(await Promise.all(loads));
}

export async function openSession(
  config: Config,
  installed: InstalledProviders,
  surroundings: Surroundings,
): Promise<Session> {
  const problems = new Problems((diagnostic) => surroundings.emit({ type: "diagnostic", diagnostic }));
  const schemas = await loadSchemas(installed);
  return {
    ...surroundings,
    graph: buildGraph(config, schemas, problems.report),
    schemas,
    providers: new ProviderPool(installed.factories),
    problems,
    slots: new Slots(surroundings.parallelism ?? DEFAULT_PARALLELISM),
  };
}

/** Does work for many items side by side, within `-parallelism`, going on past errors. True if all succeeded. */
export function eachInstance<T>(
  { slots, problems, signal }: Session,
  items: readonly T[],
  work: (item: T) => Promise<boolean | void>,
): Promise<boolean> {
  return slots.each(items, async (item) => !signal.aborted && problems.attempt(() => work(item)));
}
