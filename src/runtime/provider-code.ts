// Loads a provider's code, from wherever its supply says. Nothing is launched here.
import { statSync } from "node:fs";
import { type ProviderAddress, providerId } from "../addresses/provider.ts";
import { formatVersion } from "../addresses/version.ts";
import { fail } from "../diagnostics/diagnostic.ts";
import { cacheDir } from "../disk/user-folders.ts";
import type { LockEntry } from "../install/lock-file.ts";
import { installedPlugin } from "../install/providers/installed.ts";
import { executableIn } from "../install/providers/layout.ts";
import type { BuiltInOptions } from "../providers/embedded/built-in.ts";
import type { CacheLocation } from "../providers/plugin/schema-cache.ts";
import type { ProviderFactory } from "../providers/provider.ts";
import type { Supply } from "./needs.ts";
import type { PluginPool } from "./plugin-pool.ts";
import { dataDir, type Project } from "./project.ts";

export interface ProviderSelection {
  /** Empty for a provider from dev_overrides or TF_REATTACH_PROVIDERS, whose `hashes` are "unmanaged". */
  readonly version: string;
  /** Those of the lock file, sorted. */
  readonly hashes: readonly string[] | "embedded" | "unmanaged";
}

/** A plugin can be loaded only once the lock file has it. */
export type UsableSupply = Exclude<Supply, { kind: "plugin" }> | { readonly kind: "plugin"; readonly entry: LockEntry };

const UNMANAGED: ProviderSelection = { version: "", hashes: "unmanaged" };

interface ProviderCode {
  readonly factory: ProviderFactory;
  /** What a process depends on besides its configuration, if other projects may share it. */
  readonly key?: string | undefined;
  readonly selection?: ProviderSelection;
}

export async function loadCode(
  project: Project,
  address: ProviderAddress,
  supply: UsableSupply,
  builtIn: BuiltInOptions,
  pool: PluginPool,
): Promise<ProviderCode> {
  const name = providerId(address);
  switch (supply.kind) {
    case "built-in": {
      const { builtInProvider } = await import("../providers/embedded/built-in.ts");
      return { factory: builtInProvider(builtIn) };
    }
    case "embedded": {
      const { version } = supply.provider;
      return { factory: await supply.provider.load(project), selection: { version, hashes: "embedded" } };
    }
    case "in-process": {
      const { definedFactory } = await import("../providers/embedded/define/provider.ts");
      return { factory: definedFactory(supply.definition), selection: UNMANAGED };
    }
    case "attached": {
      const { attachedFactory } = await import("../providers/plugin/factory.ts");
      return { factory: attachedFactory(name, supply.endpoint), selection: UNMANAGED };
    }
    case "override": {
      const executable =
        executableIn(supply.dir, address.type) ??
        fail(
          "Provider not built",
          `dev_overrides names ${supply.dir}, which holds no terraform-provider-${address.type}. Build it there.`,
        );
      // It may be built again between two runs.
      const build = String(statSync(executable).mtimeMs);
      return { ...(await loadPlugin(project, name, executable, build)), selection: UNMANAGED };
    }
    case "plugin": {
      const { entry } = supply;
      const dir = cacheDir(project.env);
      const { executable, checksum } = await installedPlugin(
        entry,
        dataDir(project),
        { dir, running: pool.checksums },
        project.optionNames,
      );
      const selection = { version: formatVersion(entry.version), hashes: entry.hashes.toSorted() };
      const cache = { dir, key: checksum, shared: pool.schemas };
      return { ...(await loadPlugin(project, name, executable, checksum, cache)), selection };
    }
  }
}

async function loadPlugin(project: Project, name: string, executable: string, build: string, cache?: CacheLocation) {
  const { pluginFactory } = await import("../providers/plugin/factory.ts");
  const { dir, emit } = project;
  // A copy, since a later launch must have the environment that the key names.
  const env = { ...project.env };
  const logs = env.TF_LOG || env.TF_LOG_PROVIDER;
  const onLog = logs ? (line: string) => emit({ type: "provider-log", provider: name, line }) : undefined;
  // A line of log does not say which run it is about, so a plugin that logs serves one project alone.
  const key = logs ? undefined : JSON.stringify([name, executable, build, dir, Object.entries(env).sort()]);
  return { factory: pluginFactory({ name, executable, dir, env, cache, onLog }), key };
}
