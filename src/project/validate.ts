import type { VariableFlag } from "../config/variable-sources.ts";
import { validateConfiguration } from "../engine/validate.ts";
import { loadProjectConfig } from "./config.ts";
import type { Project } from "./project.ts";
import { openProviders } from "./providers.ts";
import { startSession } from "./run.ts";
import { currentWorkspace } from "./state/workspace.ts";

export interface ValidateOptions {
  readonly variableFlags?: readonly VariableFlag[] | undefined;
}

/** Checks the configuration against the providers' schemas, reading no state. Throws all that is wrong. */
export async function validate(project: Project, { variableFlags }: ValidateOptions = {}): Promise<void> {
  const workspace = currentWorkspace(project);
  const config = await loadProjectConfig(project, { workspace, variableFlags });
  await using providers = await openProviders(project, config);
  await validateConfiguration(await startSession(project, config, providers, { workspace }));
}
