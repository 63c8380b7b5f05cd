import { asWarning, DiagnosticError, diagnosticsOf, fail, warning } from "../diagnostics/diagnostic.ts";
import type { Walk } from "../engine/evaluate/walk.ts";
import { planChanges } from "../engine/plan/plan.ts";
import { NOT_EVALUATED } from "../engine/trace/address.ts";
import type { Step } from "../engine/trace/model.ts";
import { replay } from "../engine/trace/replay.ts";
import { trace } from "../engine/trace/trail.ts";
import { decodePlan } from "../plan-file/codec.ts";
import type { Plan } from "../runtime/model.ts";
import { checkExpectedWorkspace, openRun, type RunSettings } from "../runtime/open-run.ts";
import { planRequest, readsAllData, type RequestOptions } from "../runtime/plan-request.ts";
import { type Project, reporter } from "../runtime/project.ts";
import { ProjectProviders } from "../runtime/providers.ts";
import { sessionOf } from "../runtime/run.ts";
import { configOfPlan, readSavedPlan } from "../runtime/saved-plan.ts";
import { objectsWithSecrets } from "../state/secrets.ts";
import { checkHasFiles } from "./plan.ts";

export type { Step };

export interface WhyOptions extends RunSettings, RequestOptions {
  /** Of a variable, local, output or resource, perhaps with a path into its value. */
  readonly address: string;
  /** A saved plan's file or bytes. Without it, a plan is made. */
  readonly planFile?: string | Uint8Array | undefined;
  readonly showSensitive?: boolean | undefined;
}

/** Traces a value or a planned action to where it comes from. Nothing is changed, and nothing is locked. */
export function why(project: Project, options: WhyOptions): Promise<Step> {
  return options.planFile === undefined
    ? inFreshPlan(project, options)
    : inSavedPlan(project, options.planFile, options);
}

async function inFreshPlan(project: Project, options: WhyOptions): Promise<Step> {
  const request = planRequest(options, project.optionNames);
  await using run = await openRun(project, options, {
    operation: "plan",
    readOnly: true,
    readsAllData: readsAllData(request),
  });
  const { session, store, variables } = run;
  try {
    checkExpectedWorkspace(project, store.selection.workspace, options.expectWorkspace);
    checkHasFiles(run, request);
    const { plan, walk } = await planChanges(session, { ...request, state: store.state, variables });
    // A destroy evaluates only what the providers need.
    return answer(project, plan.mode === "destroy" ? await replay(session, plan, variables) : walk, plan, options);
  } catch (caught) {
    return run.rethrow(caught);
  }
}

/** A plan holds its code, its variables and its state, so the backend is not needed, and the plan may be stale. */
async function inSavedPlan(project: Project, source: string | Uint8Array, options: WhyOptions): Promise<Step> {
  const { plugins, variableInputs } = options;
  const saved = await readSavedPlan(project, source, { variableInputs });
  const { workspace } = saved.origin.backend;
  checkExpectedWorkspace(project, workspace, options.expectWorkspace);
  const config = await configOfPlan(project, saved);
  await using installed = new ProjectProviders(project, { plugins, variableInputs });
  using providers = await (await installed.select(config, saved.priorState)).lease(project.signal);
  const plan = decodePlan(saved, config, providers.schemas);
  for (const object of objectsWithSecrets(saved.priorState.objects.values())) providers.secrets.noteObject(object);
  providers.secrets.noteRemote(plan.secrets);

  const origins = new Map(saved.origin.givers);
  const variables = new Map(
    Array.from(saved.variables, ([name, value]) => [name, { value, range: undefined, origin: origins.get(name) }]),
  );
  try {
    const session = sessionOf(project, config, { providers, workspace });
    if (plan.errored)
      reporter(project)(
        warning("The plan is incomplete", "Planning failed, so it holds only the changes that were found until then."),
      );
    return answer(project, await replay(session, plan, variables), plan, options);
  } catch (caught) {
    return providers.secrets.rethrow(caught);
  }
}

/** A plan that fails is when people ask most, so its errors are only warnings, unless they stand in the way. */
function answer(project: Project, walk: Walk, plan: Plan, { address, showSensitive }: WhyOptions): Step {
  const { problems, signal } = walk.session;
  if (signal.aborted) fail("Interrupted", "The command was stopped before it had an answer.");
  try {
    return trace(walk, address, { plan, showSensitive });
  } catch (caught) {
    const isInTheWay = problems.failed && diagnosticsOf(caught)[0]?.summary === NOT_EVALUATED;
    throw isInTheWay ? new DiagnosticError(problems.takeErrors()) : caught;
  } finally {
    for (const diagnostic of problems.takeErrors()) reporter(project)(asWarning(diagnostic));
  }
}
