import type { ProviderAddress } from "../../addresses/provider.ts";
import type { ModuleAddress } from "../../addresses/resource.ts";
import type { Config, ProviderBlock } from "../../config/model.ts";
import type { VariableValue } from "../../config/variable-values.ts";
import { DiagnosticCollector } from "../../diagnostics/collector.ts";
import type { OptionNames } from "../../diagnostics/option-names.ts";
import type { Guard } from "../../language/scope.ts";
import type { Provider, ProviderSchema } from "../../providers/provider.ts";
import type { BlockSchema } from "../../values/schema.ts";
import type { Value } from "../../values/value.ts";
import type { ModuleInstance, Repeat } from "../evaluate/module-instance.ts";
import type { EngineEvent } from "../events.ts";
import { buildGraph, buildPartialGraph } from "../graph/build.ts";
import type { Graph } from "../graph/declaration.ts";
import type { Schemas } from "../schemas.ts";
import { inModule } from "./in-module.ts";
import type { Secrets } from "./secrets.ts";
import { Slots } from "./slots.ts";

const DEFAULT_PARALLELISM = 10;

/** The folders, environment and settings that the engine is given. */
export interface EngineContext {
  readonly dir: string;
  readonly startDir: string;
  readonly home: string | undefined;
  readonly showSensitive?: boolean | undefined;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly workspace: string;
  readonly parallelism?: number | undefined;
  readonly signal: AbortSignal;
  readonly optionNames: OptionNames;
  emit(event: EngineEvent): void;
  /** In a run of many roots: takes the arguments of a `terraform_remote_state`, and answers if they name one of those. */
  readonly plannedOutputs?: ((source: Value) => Promise<PlannedOutputs | undefined>) | undefined;
}

export interface PlannedOutputs {
  /** The other root's name. */
  readonly root: string;
  /** They may hold unknowns. Secrets have the `REMOTE` mark. */
  readonly outputs: ReadonlyMap<string, Value>;
  /** The names of those that wait for a later round. */
  readonly deferred: readonly string[];
  /** Whether they differ from the stored ones. */
  readonly changes: boolean;
}

/** The values that were given for the root module's variables, and where. */
export type GivenValues = ReadonlyMap<string, VariableValue>;

/** The running providers of one run. Validation, planning and applying share them. */
export interface Providers {
  /** A provider for calls that need no configuration: validation and functions. */
  any(address: ProviderAddress): Provider;
  /** The provider for the block's instance `name`. It is set up anew only if its configuration changed or held unknowns. */
  configured(
    address: ProviderAddress,
    name: string,
    config: Value,
    setUp: (provider: Provider) => Promise<void>,
  ): Promise<Provider>;
  /** Has the next `configured` of `name` start a new process. Calls under way go on in the old one. */
  retire(name: string): void;
  /** Asks every provider to end what it is doing. One that cannot be reached has its own calls fail. */
  stop(): Promise<void>;
}

/** What a test puts in the place of providers and modules. Each gives undefined where the real thing serves. */
export interface StandIns {
  settingsOf(block: ProviderBlock, schema: BlockSchema, repeat: Repeat | undefined): Value | undefined;
  /** `user` is the address of an object or action. `real` is not configured. */
  providerFor(
    block: ProviderBlock | undefined,
    user: string,
    real: Provider,
    schema: ProviderSchema,
  ): Provider | undefined;
  /** The users that `providerFor` has given a stand-in. */
  readonly mocked: ReadonlySet<string>;
  outputsOf(module: ModuleInstance): ReadonlyMap<string, Value> | undefined;
}

/** What does not depend on the configuration. */
export interface SessionBase extends EngineContext {
  readonly schemas: Schemas;
  readonly providers: Providers;
  readonly secrets: Secrets;
  readonly guard?: Guard | undefined;
  readonly standIns?: StandIns | undefined;
}

/** What the phases of one command share. */
export interface Session extends SessionBase {
  readonly graph: Graph;
  readonly problems: DiagnosticCollector;
  readonly slots: Slots;
  /** By process, the provider blocks' settings that it accepted. A large provider takes 40 to 90 ms over each check. */
  readonly acceptedSettings: Map<Provider, Value[]>;
  /** Where an apply follows: by instance, the last configuration of a planned change that a provider accepted. */
  readonly validated?: Map<string, { readonly provider: Provider; readonly config: Value }>;
}

/** Throws the mistakes of the graph. With `isPartial` they stay among its problems, and it serves only to validate. */
export function sessionFor(config: Config, base: SessionBase, { isPartial = false } = {}): Session {
  const problems = new DiagnosticCollector(
    (diagnostic) => base.emit({ type: "diagnostic", diagnostic }),
    base.secrets.hideIn,
  );
  const graph = (isPartial ? buildPartialGraph : buildGraph)(config, base.schemas, problems.report);
  const slots = new Slots(base.parallelism ?? DEFAULT_PARALLELISM);
  return { ...base, graph, problems, slots, acceptedSettings: new Map() };
}

/** Runs `work` for many items concurrently, within the parallelism, going on past errors. True if all succeeded. */
export function eachInstance<T extends { readonly address: { readonly module: ModuleAddress } }>(
  { slots, problems, signal }: Session,
  items: readonly T[],
  work: (item: T) => Promise<boolean | void>,
  urgency?: number,
): Promise<boolean> {
  return slots.each(
    items,
    (item) => !signal.aborted && problems.attempt(() => inModule(item.address.module, () => work(item))),
    urgency,
  );
}
