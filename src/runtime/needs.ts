// Which providers a project needs, and which of them need no installing.
import fs from "node:fs";
import { allows } from "../addresses/constraints.ts";
import { BUILT_IN_PROVIDER, type ProviderAddress, providerId } from "../addresses/provider.ts";
import { parseProviderSource } from "../addresses/provider-source.ts";
import { parseVersion } from "../addresses/version.ts";
import { modulesOf } from "../config/files.ts";
import type { Config, Resource } from "../config/model.ts";
import { providerRequirements } from "../config/requirements.ts";
import { fail, warning } from "../diagnostics/diagnostic.ts";
import { registryFor } from "../install/default-registries.ts";
import { type LockEntry, type LockFile, lockEntryOf, readLockFile } from "../install/lock-file.ts";
import type { ProviderNeed } from "../install/providers/installed.ts";
import { pluginDirsFile } from "../install/providers/layout.ts";
import type { CliSettings } from "../install/settings/settings.ts";
import { EMBEDDED_PROVIDERS, type EmbeddedProvider } from "../providers/embedded/catalog.ts";
import type { ProviderDefinition } from "../providers/embedded/define/definition.ts";
import type { Endpoint } from "../providers/plugin/handshake.ts";
import type { State, StoredObject } from "../state/model.ts";
import { readPartOfBody } from "../syntax/body.ts";
import { isJsonObject } from "../values/json.ts";
import { dataDir, type Project, reporter } from "./project.ts";

/** Where a provider's code comes from. */
export type Supply =
  | { readonly kind: "built-in" }
  | { readonly kind: "in-process"; readonly definition: ProviderDefinition }
  | { readonly kind: "attached"; readonly endpoint: Endpoint }
  | { readonly kind: "override"; readonly dir: string }
  | { readonly kind: "embedded"; readonly provider: EmbeddedProvider }
  | { readonly kind: "plugin"; readonly entry: LockEntry | undefined };

/** By provider id. The constraints of several configurations, as of a module and its tests, are joined. */
export function providerNeeds(configs: readonly Config[], state?: State): Map<string, ProviderNeed> {
  const needs = new Map<string, ProviderNeed>();
  for (const [id, need] of configs.flatMap((config) => [...providerRequirements(config)])) {
    const known = needs.get(id);
    needs.set(id, known ? { ...known, constraints: [...known.constraints, ...need.constraints] } : need);
  }
  for (const id of providersIn(state).map(providerId)) if (!needs.has(id)) needs.set(id, anyVersionOf(id));
  return needs;
}

/** A default host in a state or a lock file was not the user's choice, so the id leaves it out. */
function anyVersionOf(id: string): ProviderNeed {
  return { address: parseProviderSource(id), constraints: [], range: undefined };
}

/** In the order of the objects. Neighbours mostly share one, which is then given once. */
export function providersIn(state: State | undefined): ProviderAddress[] {
  const providers: ProviderAddress[] = [];
  state?.objects.forEach(({ provider: { provider } }) => providers.at(-1) === provider || providers.push(provider));
  return providers;
}

const STORE_BLOCKS = {
  attributes: new Set<string>(),
  blocks: new Map([
    ["store", 0],
    ["dynamic", 1],
  ]),
};

/**
 * Whether terraform_data needs its `store` block, because the code or the state has one. Elsewhere it lacks the block:
 * even a null `store` would change whatever holds a whole object, and older peers could not show the state.
 */
export function usesStoreBlock(config: Config | undefined, state: State | undefined): boolean {
  const hasBlock = ({ type, body }: Resource) =>
    type === "terraform_data" && readPartOfBody(body, STORE_BLOCKS, () => {}).blocks.length > 0;
  const hasAttribute = ({ address, attributes }: StoredObject) =>
    address.type === "terraform_data" && isJsonObject(attributes) && attributes.has("store");
  const resources = config ? [...modulesOf(config)].flatMap((module) => [...module.resources.values()]) : [];
  return resources.some(hasBlock) || [...(state?.objects.values() ?? [])].some(hasAttribute);
}

interface Supplies {
  readonly lock: LockFile;
  supplyOf(need: ProviderNeed): Supply;
  /**
   * The entries whose plugins would be run, and can be checked first. Of one provider under both default hosts, the one
   * that a short name means.
   */
  lockedPlugins(): LockEntry[];
}

/** Reads once what decides each provider's supply. */
export async function readSupplies(
  project: Project,
  settings: CliSettings,
  mayEmbed = !fs.existsSync(pluginDirsFile(dataDir(project))),
): Promise<Supplies> {
  const lock = readLockFile(project.dir);
  const attached = await attachedProviders(project.env.TF_REATTACH_PROVIDERS);
  const embedded = mayEmbed && settings.methods === undefined ? EMBEDDED_PROVIDERS : undefined;

  function supplyOf(need: ProviderNeed): Supply {
    const id = providerId(need.address);
    if (isBuiltIn(need)) return { kind: "built-in" };
    const definition = project.providers?.get(id);
    if (definition) return { kind: "in-process", definition };
    const endpoint = attached.get(id);
    if (endpoint) return { kind: "attached", endpoint };
    const dir = settings.devOverrides.get(id);
    if (dir) {
      const detail = `${id} is run from ${dir}, whatever the lock file says. Remove it from dev_overrides in the CLI configuration to use a release.`;
      reporter(project)(warning("A provider under development is in use", detail));
      return { kind: "override", dir };
    }
    const entry = lockEntryOf(lock, { ...need.address, host: registryFor(need.address.host, project.env) });
    const provider = entry ? undefined : embedded?.get(id);
    if (provider && allows(need.constraints, parseVersion(provider.version)!)) return { kind: "embedded", provider };
    return { kind: "plugin", entry };
  }

  function lockedPlugins(): LockEntry[] {
    const ids = new Set(lock.entries.map(({ address }) => providerId(address)));
    // Asking for the supply of an overridden provider would warn of it.
    const supplies = [...ids].filter((id) => !settings.devOverrides.has(id)).map((id) => supplyOf(anyVersionOf(id)));
    const entries = supplies.flatMap((supply) => (supply.kind === "plugin" && supply.entry) || []);
    return entries.filter(({ hashes }) => hashes.length > 0);
  }
  return { lock, supplyOf, lockedPlugins };
}

/** Refuses a wrong use of the built-in namespace. */
export function isBuiltIn({ address, constraints, range }: ProviderNeed): boolean {
  if (address.host !== BUILT_IN_PROVIDER.host || address.namespace !== BUILT_IN_PROVIDER.namespace) return false;
  if (address.type !== BUILT_IN_PROVIDER.type) {
    fail("Unknown built-in provider", `The only one is ${providerId(BUILT_IN_PROVIDER)}. Correct the source.`, range);
  }
  if (constraints.length > 0) fail("The built-in provider has no version", 'Remove its "version" argument.', range);
  return true;
}

async function attachedProviders(text: string | undefined): Promise<ReadonlyMap<string, Endpoint>> {
  if (!text) return new Map();
  const { parseReattach } = await import("../providers/plugin/reattach.ts");
  return new Map([...parseReattach(text)].map(([source, at]) => [providerId(parseProviderSource(source)), at]));
}
