// Which seals a project's `encryption` block and TF_ENCRYPTION ask for.
import type { Module } from "../../config/model.ts";
import type { VariableFlag } from "../../config/variable-sources.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import type { Scope } from "../../language/scope.ts";
import { CLEAR, type Seal } from "../../state/seal.ts";
import { loadRootModule, rootScope } from "../config.ts";
import type { Project } from "../project.ts";

export interface RootOptions {
  /** The root module, if it is loaded already. */
  readonly root?: Module | undefined;
  readonly variableFlags?: readonly VariableFlag[] | undefined;
}

export interface Root {
  readonly module: Module;
  readonly scope: Scope;
}

export interface Encryption {
  readonly state: Seal;
  readonly plan: Seal;
  remoteState(name: string | undefined): Seal;
}

export function rootOf(project: Project, { root, variableFlags }: RootOptions): Root {
  return root
    ? { module: root, scope: rootScope(project, root, variableFlags) }
    : loadRootModule(project, variableFlags);
}

export async function loadEncryption(project: Project, { module }: Root): Promise<Encryption> {
  if (!module.encryption && !project.env.TF_ENCRYPTION?.trim())
    return { state: CLEAR, plan: CLEAR, remoteState: () => CLEAR };
  return fail("Encryption is not supported", "Nothing was changed.");
}

/** The clear bytes of a saved plan. The keys are those of the folder's configuration, since the plan's is inside it. */
export async function unsealPlan(project: Project, bytes: Uint8Array, name: string, options: RootOptions = {}) {
  const { plan } = await loadEncryption(project, rootOf(project, options));
  return (await plan.open(bytes, name)).bytes;
}
