import { isDefaultHost, type ProviderAddress, providerId, TERRAFORM_REGISTRY } from "../addresses/provider.ts";
import type { Config } from "../config/model.ts";
import type { VariableInput } from "../config/variable-sources.ts";
import { fail } from "../diagnostics/diagnostic.ts";
import { Secrets } from "../engine/run/secrets.ts";
import type { Schemas } from "../engine/schemas.ts";
import { settleAll } from "../install/concurrency.ts";
import { LOCK_FILE, type LockEntry } from "../install/lock-file.ts";
import { checkLockedVersion, type ProviderNeed } from "../install/providers/installed.ts";
import { loadSettings } from "../install/settings/settings.ts";
import type { Provider, ProviderSchema } from "../providers/provider.ts";
import type { State } from "../state/model.ts";
import { isBuiltIn, providerNeeds, providersIn, readSupplies, usesStoreBlock } from "./needs.ts";
import { PluginPool } from "./plugin-pool.ts";
import { type Project, reporter } from "./project.ts";
import { watchForSilence } from "./provider-calls.ts";
import { loadCode, type ProviderSelection, type UsableSupply } from "./provider-code.ts";
import { type LeasedPlugin, ProviderLease } from "./provider-lease.ts";
import { RemoteStates } from "./state/remote-states.ts";

interface OpenedProvider extends LeasedPlugin {
  readonly selection?: ProviderSelection | undefined;
}

/** The maps are by provider id. */
export interface SelectedProviders {
  /** How states and plans name each provider. */
  readonly addresses: ReadonlyMap<string, ProviderAddress>;
  /** Plain data in key order, without the built-in provider. */
  readonly selections: Readonly<Record<string, ProviderSelection>>;
  /** It launches only the plugins whose schemas are not cached. */
  schemas(): Promise<Schemas>;
  /** For one run, which `signal` interrupts. `secrets` are those that it has met already. */
  lease(signal: AbortSignal, secrets?: Secrets): Promise<ProviderLease>;
}

export interface ProvidersOptions {
  /** Without a pool, the plugins are the project's own. */
  readonly plugins?: PluginPool | undefined;
  /** They serve the encryption settings with which other states are read. */
  readonly variableInputs?: readonly VariableInput[] | undefined;
  /** Takes no provider from dev_overrides or TF_REATTACH_PROVIDERS. */
  readonly installedOnly?: boolean | undefined;
}

export interface DescribedProvider {
  readonly address: ProviderAddress;
  readonly schema: ProviderSchema;
  /** Not configured. Undefined for a plugin. */
  readonly embedded: Provider | undefined;
}

/** Finds each provider of one project once, and opens it in the pool. Disposing of it ends those that nobody can share. */
export class ProjectProviders implements AsyncDisposable {
  readonly remoteStates: RemoteStates;
  readonly #project: Project;
  readonly #pool: PluginPool;
  readonly #ownsPool: boolean;
  readonly #installedOnly: boolean;
  /** By provider id. */
  readonly #opened = new Map<string, Promise<OpenedProvider>>();
  /** Those that were opened before the code was read. */
  readonly #locked = new Map<LockEntry, Promise<OpenedProvider>>();
  #supplies: ReturnType<typeof readSupplies> | undefined;

  constructor(project: Project, { plugins, variableInputs, installedOnly = false }: ProvidersOptions = {}) {
    this.remoteStates = new RemoteStates(project, { variableInputs });
    this.#project = project;
    this.#pool = plugins ?? new PluginPool();
    this.#ownsPool = plugins === undefined;
    this.#installedOnly = installedOnly;
  }

  /**
   * Lets the lock file's plugins start up while the code is parsed. A shared pool keeps its plugins running anyway.
   * `select` reports any failure.
   */
  async prelaunchLocked(): Promise<void> {
    if (!this.#ownsPool) return;
    const entries = this.#readSupplies().then((supplies) => supplies.lockedPlugins());
    for (const entry of await entries.catch(() => []))
      this.#locked.set(entry, this.#addToPool(entry.address, { kind: "plugin", entry }, false));
    await prelaunchAll(this.#locked.values());
  }

  /** Lets the configuration's plugins start up while the state is locked and read. `select` reports any failure. */
  async prelaunch(config: Config): Promise<void> {
    await prelaunchAll(Array.from(providerNeeds([config]).values(), (need) => this.#open(need)));
  }

  /** The providers that the configuration and the state need. It launches none. */
  async select(config: Config | undefined, state?: State): Promise<SelectedProviders> {
    const needs = [...providerNeeds(config ? [config] : [], state)].sort(([a], [b]) => (a < b ? -1 : 1));
    await this.#readSupplies();
    const open = (need: ProviderNeed) => this.#open(need, isBuiltIn(need) && usesStoreBlock(config, state));
    const opened = await settleAll(needs, async ([id, need]) => [id, await open(need)] as const);
    const hostOf = stateHosts(state);
    const addresses = new Map(needs.map(([id, { address }]) => [id, { ...address, host: address.host ?? hostOf(id) }]));
    const schemas = async (): Promise<Schemas> => {
      const loads = opened.map(async ([id, { plugin, silence }]) => {
        const schema = await silence.watch(plugin.factory.schema(), () => "start and give its schema");
        return [id, { address: addresses.get(id)!, schema }] as const;
      });
      return new Map(await Promise.all(loads));
    };
    return {
      addresses,
      selections: Object.fromEntries(opened.flatMap(([id, { selection }]) => (selection ? [[id, selection]] : []))),
      schemas,
      lease: async (signal, secrets = new Secrets()) => {
        for (const [, { plugin }] of opened) plugin.factory.prelaunch?.();
        return new ProviderLease(this.#pool, new Map(opened), await schemas(), signal, secrets);
      },
    };
  }

  /** One provider's schema, whether or not the others are installed. */
  async describe(need: ProviderNeed, hasStore: boolean): Promise<DescribedProvider> {
    const { plugin } = await this.#open(need, isBuiltIn(need) && hasStore);
    const schema = await plugin.factory.schema();
    return { address: need.address, schema, embedded: plugin.launchesProcesses ? undefined : plugin.factory.start() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const outcomes = await Promise.allSettled([...this.#opened.values(), ...this.#locked.values()]);
    const opened = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
    for (const { silence } of opened) silence.end();
    await (this.#ownsPool ? this.#pool[Symbol.asyncDispose]() : this.#pool.close(opened.map(({ plugin }) => plugin)));
  }

  #readSupplies() {
    const project = this.#project;
    const read = async () => {
      const settings = loadSettings(project, reporter(project));
      if (!this.#installedOnly) return readSupplies(project, settings);
      const env = { ...project.env, TF_REATTACH_PROVIDERS: undefined };
      return readSupplies({ ...project, env }, { ...settings, devOverrides: new Map() });
    };
    return (this.#supplies ??= read());
  }

  #open(need: ProviderNeed, hasStore = false): Promise<OpenedProvider> {
    const id = providerId(need.address);
    const key = hasStore ? `${id} with store` : id;
    const opened = this.#opened.get(key) ?? this.#find(need, hasStore);
    this.#opened.set(key, opened);
    return opened;
  }

  async #find(need: ProviderNeed, hasStore: boolean): Promise<OpenedProvider> {
    const supply = (await this.#readSupplies()).supplyOf(need);
    if (supply.kind !== "plugin") return this.#addToPool(need.address, supply, hasStore);
    const entry = supply.entry ?? failUnlocked(need);
    checkLockedVersion(need, entry, this.#project.optionNames);
    return this.#locked.get(entry) ?? this.#addToPool(need.address, { kind: "plugin", entry }, hasStore);
  }

  async #addToPool(address: ProviderAddress, supply: UsableSupply, hasStore: boolean): Promise<OpenedProvider> {
    const id = providerId(address);
    const emit: Project["emit"] = (event) =>
      this.#project.emit(event.type === "provider-log" ? { ...event, line: plugin.hideSecrets(event.line) } : event);
    const builtIn = { readRemoteState: this.remoteStates.read, hasStore };
    const project = { ...this.#project, emit };
    const { factory, key, selection } = await loadCode(project, address, supply, builtIn, this.#pool);
    const plugin = this.#pool.open(factory, key);
    return {
      plugin,
      selection,
      build: key ?? JSON.stringify([id, selection]),
      silence: watchForSilence(this.#project, id),
    };
  }
}

async function prelaunchAll(providers: Iterable<Promise<OpenedProvider>>): Promise<void> {
  await Promise.allSettled(Array.from(providers, async (opened) => (await opened).plugin.factory.prelaunch?.()));
}

/** For work that has no state to lock. Nothing is launched until it is needed. */
export async function openProviders(
  project: Project,
  config: Config | undefined,
  state?: State,
  options?: ProvidersOptions,
): Promise<SelectedProviders & AsyncDisposable> {
  const installed = new ProjectProviders(project, options);
  return { ...(await installed.select(config, state)), [Symbol.asyncDispose]: () => installed[Symbol.asyncDispose]() };
}

/** A short name keeps the host that the state has for it, or for its other providers. */
function stateHosts(state: State | undefined): (id: string) => string {
  const hosts = new Map<string, string | undefined>();
  for (const address of providersIn(state)) {
    if (isDefaultHost(address.host)) hosts.set(providerId(address), address.host);
  }
  const [usual = TERRAFORM_REGISTRY] = hosts.values();
  return (id) => hosts.get(id) ?? usual;
}

function failUnlocked({ address, range }: ProviderNeed): never {
  const user = range ? "The configuration" : "The state";
  const detail = `${user} needs ${providerId(address)}, which is not in ${LOCK_FILE} yet. Run "terrane init".`;
  return fail("Provider not installed", detail, range);
}
