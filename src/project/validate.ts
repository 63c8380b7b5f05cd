import { providerKey } from "../config/blocks/meta-arguments.ts";
import type { Config } from "../config/model.ts";
import type { VariableInput } from "../config/variable-sources.ts";
import { validateConfiguration } from "../engine/validate.ts";
import { loadProjectConfig } from "../runtime/config.ts";
import type { PluginPool } from "../runtime/plugin-pool.ts";
import type { Project } from "../runtime/project.ts";
import { ProjectProviders } from "../runtime/providers.ts";
import { sessionOf } from "../runtime/run.ts";
import { currentWorkspace } from "../runtime/state/workspace.ts";
import { emptyBody } from "../syntax/body.ts";
import { loadSuite, type Suite, together } from "./test/suite.ts";

export interface ValidateOptions {
  readonly variableInputs?: readonly VariableInput[] | undefined;
  /** Whether to check the test files too. */
  readonly tests?: boolean | undefined;
  /** Where they are, besides the project's folder, if not in "tests". */
  readonly testDirectory?: string | undefined;
  readonly plugins?: PluginPool | undefined;
}

/** Checks the configuration against the providers' schemas, reading no state. Throws all that is wrong. */
export async function validate(
  project: Project,
  { variableInputs, tests, testDirectory, plugins }: ValidateOptions = {},
): Promise<void> {
  const workspace = currentWorkspace(project);
  await using installed = new ProjectProviders(project, { plugins });
  await installed.prelaunchLocked();
  const suite: Suite = tests
    ? await loadSuite(project, { workspace, variableInputs, testDirectory })
    : { files: [], root: await loadProjectConfig(project, { workspace, variableInputs }), configs: new Map() };
  using providers = await (await installed.select(together(suite))).lease(project.signal);
  for (const config of new Set([suite.root, ...suite.configs.values()])) {
    await validateConfiguration(sessionOf(project, withAliasesGiven(config), { providers, workspace }));
  }
}

/** A module that is validated alone has no caller to pass its configuration_aliases, so empty blocks stand for them. */
export function withAliasesGiven(config: Config): Config {
  const providers = new Map(config.module.providers);
  for (const [name, { configurationAliases, range }] of config.module.requiredProviders) {
    for (const alias of configurationAliases) {
      const block = { name, alias, range, forEach: undefined, body: emptyBody(range), isEmpty: true };
      if (!providers.has(providerKey(block))) providers.set(providerKey(block), block);
    }
  }
  return { ...config, module: { ...config.module, providers } };
}
