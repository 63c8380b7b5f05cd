import type { VariableFlag } from "../config/variable-sources.ts";
import { sessionFor } from "../engine/run/session.ts";
import { validateConfiguration } from "../engine/validate.ts";
import { loadProjectConfig } from "./config.ts";
import type { Project } from "./project.ts";
import { openProviders } from "./providers.ts";
import { startProviders } from "./run.ts";
import { currentWorkspace } from "./state/workspace.ts";
import { loadSuite, type Suite, together } from "./test/suite.ts";

export interface ValidateOptions {
  readonly variableFlags?: readonly VariableFlag[] | undefined;
  /** Where test files are, besides the project's folder. Without it, no test file is checked. */
  readonly testDirectory?: string | undefined;
}

/** Checks the configuration against the providers' schemas, reading no state. Throws all that is wrong. */
export async function validate(
  project: Project,
  { variableFlags, testDirectory }: ValidateOptions = {},
): Promise<void> {
  const workspace = currentWorkspace(project);
  const options = { workspace, variableFlags, testDirectory };
  const suite: Suite =
    testDirectory === undefined
      ? { files: [], root: await loadProjectConfig(project, options), configs: new Map() }
      : await loadSuite(project, options);
  await using providers = await openProviders(project, together(suite));
  const base = await startProviders(project, providers, { workspace });
  for (const config of new Set([suite.root, ...suite.configs.values()])) {
    await validateConfiguration(sessionFor(config, base));
  }
}
