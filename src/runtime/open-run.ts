import { formatResourceName, type ObjectAddress } from "../addresses/resource.ts";
import { codeOf } from "../config/files.ts";
import type { Config } from "../config/model.ts";
import { type Diagnostic, fail } from "../diagnostics/diagnostic.ts";
import type { Schemas } from "../engine/schemas.ts";
import { sourcesIn } from "../state/remote-outputs.ts";
import { objectsWithSecrets } from "../state/secrets.ts";
import { type Loaded, loadFolder } from "./config.ts";
import type { StateLocation } from "./events.ts";
import type { PluginPool } from "./plugin-pool.ts";
import type { PolicyOptions } from "./policy.ts";
import type { Project } from "./project.ts";
import { ProjectProviders, type SelectedProviders } from "./providers.ts";
import { createRun, type Run, type RunParts } from "./run.ts";
import { type BackendSelection, type OpenState, openState, type StateOptions, type StateUse } from "./state/open.ts";
import { sendingStateJson } from "./state/state-json.ts";

/** What the caller of a use case may choose about its run. */
export interface RunSettings extends StateOptions, PolicyOptions {
  /** For a plan that only looks for drift: not even the project's own policies judge it. */
  readonly skipPolicies?: boolean | undefined;
  /** Without a pool, the run has plugins of its own, which end with it. */
  readonly plugins?: PluginPool | undefined;
  readonly parallelism?: number | undefined;
  readonly expectWorkspace?: string | undefined;
}

/** What the use case itself chooses. */
export interface RunPurpose {
  /** The command, as locks and the history name it: "plan", "apply", "destroy", "refresh", "import". */
  readonly operation: string;
  /** Takes no lock, and does not say which state it is about. */
  readonly readOnly?: boolean | undefined;
  /** A fresh plan will be applied. */
  readonly willApply?: boolean | undefined;
  /** The work is a whole plan, which needs every other state that the code names. */
  readonly readsAllData?: boolean | undefined;
  /** The configuration and its variables, where they are not simply the folder's. */
  readonly loaded?: Loaded | undefined;
  /** A saved plan's, which takes the place of the folder's backend and workspace. */
  readonly saved?: BackendSelection | undefined;
  /** The other states' secrets, where a plan has found them already. */
  readonly remoteSecrets?: readonly string[] | undefined;
  /** The state, where the caller holds it for longer than this run. */
  readonly store?: OpenState | undefined;
  /** Gives the warnings that came with `loaded` and `store`, for a plan to carry. */
  readonly warnings?: (() => readonly Diagnostic[]) | undefined;
  readonly interpose?: RunParts<OpenState>["interpose"];
}

/** Disposing of it releases the state's lock, and gives its providers back to the pool. */
export interface OpenRun extends Run, AsyncDisposable {
  readonly providerSelections: SelectedProviders["selections"];
}

/** Loads the configuration, locks and reads the state, and gets the providers. */
export async function openRun(
  given: Project,
  settings: RunSettings = {},
  purpose: RunPurpose = { operation: "apply" },
): Promise<OpenRun> {
  const { project, warnings } = keepingWarnings(given);
  const { plugins, parallelism, variableInputs } = settings;
  const installed = new ProjectProviders(project, { plugins, variableInputs });
  let store: OpenState | undefined;
  let lease: (Disposable & { readonly schemas: Schemas }) | undefined;
  async function close(): Promise<void> {
    await using _installed = installed;
    using _lease = lease;
    if (!purpose.store) await store?.[Symbol.asyncDispose]();
  }

  try {
    if (!purpose.loaded) await installed.prelaunchLocked();
    const { config, variables } = purpose.loaded ?? (await loadFolder(project, { variableInputs }));
    await installed.prelaunch(config);
    store =
      purpose.store ?? (await openStateOf(project, { config, variables }, settings, purpose, () => lease?.schemas));
    const selected = await installed.select(config, store.state);
    const providers = await selected.lease(project.signal);
    lease = providers;
    for (const object of objectsWithSecrets(store.state.objects.values())) providers.secrets.noteObject(object);
    const { remoteStates } = installed;
    if (purpose.remoteSecrets) providers.secrets.noteRemote(purpose.remoteSecrets);
    else if (sourcesIn(store.state).length > 0) {
      const { remoteSecrets } = await import("./state/remote-secrets.ts");
      const readerFor = (address: ObjectAddress) =>
        purpose.readsAllData && declares(config, address) ? remoteStates.readAhead : undefined;
      const known = { root: config.module, given: variables, code: codeOf(config), readerFor };
      providers.secrets.noteRemote(await remoteSecrets(project, [store.state], known));
    }

    const run = createRun(project, {
      config,
      variables,
      store,
      providers,
      workspace: store.selection.workspace,
      parallelism,
      willApply: purpose.willApply,
      interpose: purpose.interpose,
      warnings: () => [...(purpose.warnings?.() ?? []), ...warnings()],
      warnOfLostOutputs: (outputs) => project.warnOfLostOutputs?.(project.dir, outputs),
      providerVersions: selected.selections,
      policies: settings.skipPolicies ? [] : [...(project.presets?.policies ?? []), ...(settings.policies ?? [])],
      policyCommands: settings.policyCommands,
    });
    const apply: Run["apply"] = (decision) => {
      // The apply may change another state before it reads it.
      remoteStates.forget();
      return run.apply(decision);
    };
    return { ...run, apply, providerSelections: selected.selections, [Symbol.asyncDispose]: close };
  } catch (caught) {
    await close();
    throw caught;
  }
}

export function keepingWarnings(project: Project): { project: Project; warnings: () => readonly Diagnostic[] } {
  const kept: Diagnostic[] = [];
  const emit: Project["emit"] = (event) => {
    if (event.type === "diagnostic" && event.diagnostic.severity === "warning") kept.push(event.diagnostic);
    project.emit(event);
  };
  return { project: { ...project, emit }, warnings: () => kept };
}

/** `schemas` gives those of the run, once it has them. */
export function openStateOf(
  project: Project,
  { config, variables }: Loaded,
  settings: RunSettings,
  purpose: RunPurpose,
  schemas: () => Schemas | undefined,
) {
  const { operation, readOnly, saved } = purpose;
  const use: StateUse = {
    operation,
    readOnly,
    saved,
    root: config.module,
    given: variables,
    onSelected: readOnly ? undefined : (where) => enterWorkspace(project, where, settings.expectWorkspace),
  };
  return openState(sendingStateJson(project, schemas), use, settings);
}

/** Says which state a run is about, and refuses one that was not expected. */
function enterWorkspace(project: Project, where: StateLocation, expectWorkspace: string | undefined): void {
  checkExpectedWorkspace(project, where.workspace, expectWorkspace);
  project.emit({ type: "workspace", ...where });
}

export function checkExpectedWorkspace(project: Project, workspace: string, expectWorkspace: string | undefined): void {
  if (expectWorkspace !== undefined && expectWorkspace !== workspace) {
    fail(
      "Not the expected workspace",
      `This run is in the workspace "${workspace}", and ${project.optionNames.spell("expectWorkspace")} asks for "${expectWorkspace}". ` +
        'Nothing was changed. Select that one with "terrane workspace select" or TF_WORKSPACE, and plan again.',
    );
  }
}

function declares(root: Config, address: ObjectAddress): boolean {
  const config = address.module.reduce<Config | undefined>((outer, { name }) => outer?.children.get(name), root);
  return config?.module.resources.has(formatResourceName(address)) ?? false;
}
