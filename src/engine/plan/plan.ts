import { compareObjects, formatDeclaration, formatInstance, type InstanceAddress } from "../../addresses/resource.ts";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.ts";
import type { OptionNames } from "../../diagnostics/option-names.ts";
import type { State, StoredObject } from "../../state/model.ts";
import { storedEchoes } from "../../state/secrets.ts";
import { Actions } from "../evaluate/actions.ts";
import { storedData } from "../evaluate/data-source.ts";
import { Evaluator, type PhaseWork } from "../evaluate/declarations.ts";
import { inspectResource, readIfKnown } from "../evaluate/inspect.ts";
import { InstanceSet } from "../evaluate/resource-instance.ts";
import { Walk } from "../evaluate/walk.ts";
import type { Declaration, ResourceDeclaration } from "../graph/declaration.ts";
import { createdBeforeDestroy, resourceDependencies } from "../graph/dependencies.ts";
import { providerOfStored } from "../graph/provider-binding.ts";
import type { ImportReplies } from "../objects/import.ts";
import { runInOrder } from "../run/schedule.ts";
import { eachInstance, type GivenValues, type Session } from "../run/session.ts";
import { storedOrUnknown } from "../stored.ts";
import { validateConfiguration } from "../validate.ts";
import { planLaterTriggers } from "./actions.ts";
import { planData } from "./data.ts";
import { followDeepDependencies } from "./deep-dependencies.ts";
import { planRemoval } from "./deletes.ts";
import { PlanDraft, type PlanningContext } from "./draft.ts";
import { ImportRequests, refuseMissingBlock } from "./imports.ts";
import { findInvoked, planInvoked } from "./invoked.ts";
import { planResource } from "./managed.ts";
import type { Plan, PlanMode, ResourceChange } from "./model.ts";
import { applyMoves } from "./moves/apply.ts";
import { checkSourcesAreGone, checkStatements } from "./moves/check.ts";
import { statementsIn } from "./moves/statements.ts";
import { keepStoredGzip, knownOutputs, planOutputs } from "./outputs.ts";
import { relevantAttributes } from "./relevant.ts";
import {
  checkMovesAreSelected,
  type Filters,
  isFiltered,
  selectNeedsOf,
  selectToChange,
  selectToDestroy,
} from "./selection.ts";
import { planSteps } from "./steps.ts";
import { protectUnfinished } from "./unfinished-moves.ts";

export interface PlanRequest extends Filters {
  readonly state: State;
  readonly variables: GivenValues;
  readonly mode: PlanMode;
  readonly refresh: boolean;
  /** Reads only the objects that would change. */
  readonly minimalRefresh?: boolean | undefined;
  readonly replace: readonly InstanceAddress[];
  /** The address of an action to run, instead of changing anything. */
  readonly invoke?: string | undefined;
  /** Puts off what cannot be planned yet. */
  readonly allowDeferral?: boolean | undefined;
  /** What this command has imported already, and need not ask for again. */
  readonly importReplies?: ImportReplies | undefined;
}

/**
 * Throws if planning cannot begin. After a later failure the plan is `errored`, and the session's problems say why.
 * The walk holds the planned values, for expressions to be evaluated against.
 */
export async function planChanges(session: Session, request: PlanRequest): Promise<{ plan: Plan; walk: Walk }> {
  const { graph, problems, optionNames } = session;
  const { mode, state } = request;
  await validateConfiguration(session);
  const statements = statementsIn(graph.root);
  checkStatements(statements, problems.report);
  problems.throwErrors();
  const moved = applyMoves(graph, statements, state.objects, problems.report);
  checkMovesAreSelected(moved, request, optionNames);
  if (isFiltered(request)) problems.report(filterWarning(optionNames));

  const invoked = request.invoke === undefined ? undefined : findInvoked(session, request.invoke, request.targets);
  const select = mode === "destroy" ? selectToDestroy : selectToChange;
  const time = `${new Date().toISOString().slice(0, 19)}Z`;
  const phase = mode === "destroy" ? "inspect" : "plan";
  // A destroy needs no expansion, and an invoked action has no later round.
  const allowDeferral = request.allowDeferral && mode !== "destroy" && !invoked;
  const walk = new Walk(session, {
    phase,
    variables: request.variables,
    planTime: time,
    lenient: mode !== "normal",
    allowDeferral,
  });
  await using evaluator = new Evaluator(walk);
  const selection = invoked
    ? selectNeedsOf(graph, [invoked.action, ...(invoked.callers ?? [])])
    : select(graph, moved.objects, request);
  const lateDeleted = createdBeforeDestroy(selection.declarations);
  const planning: PlanningContext = {
    walk,
    providers: evaluator.providers,
    actions: new Actions(walk, evaluator.providers),
    imports: new ImportRequests(walk),
    importReplies: request.importReplies,
    draft: new PlanDraft(moved),
    selection,
    mode,
    refresh: request.refresh,
    minimalRefresh: request.minimalRefresh ?? false,
    replace: new Set(request.replace.map(formatInstance)),
    dependenciesOf: resourceDependencies(graph),
    createsFirst: (resource) => lateDeleted.has(resource),
  };
  await walkSelection(planning, evaluator, workOf(planning, evaluator));
  if (invoked && !problems.failed && !session.signal.aborted)
    await problems.attempt(() => planInvoked(planning, invoked));
  if (!problems.failed) checkSourcesAreGone(planning, statements);
  const putOff = walk.waiting.size > 0 ? await putOffWaiting(planning) : undefined;
  if (state.unfinishedMoves?.length) protectUnfinished(planning, state.unfinishedMoves);
  if (!problems.failed) followDeepDependencies(planning);
  await evaluator.end();
  return { plan: assemble(planning, request, time, putOff), walk };
}

type PutOff = Pick<Plan, "deferred" | "skipped">;

async function putOffWaiting(planning: PlanningContext): Promise<PutOff> {
  (await import("./hold-back.ts")).holdBack(planning);
  const putOff = await (await import("./deferred.ts")).describeDeferred(planning);
  planning.walk.checks.markPartial(putOff.skipped?.keys() ?? []);
  return putOff;
}

function filterWarning({ spell }: OptionNames): Diagnostic {
  return warning(
    "Only part of the configuration is planned",
    `With ${spell("targets")} or ${spell("excludes")}, other changes that the configuration asks for may be left out. Run a whole plan afterwards.`,
  );
}

function workOf(planning: PlanningContext, evaluator: Evaluator): PhaseWork {
  const { walk, mode, actions } = planning;
  return async (declaration) => {
    switch (declaration.kind) {
      case "resource":
        if (mode === "destroy") return planNeededForDestroy(planning, evaluator, declaration);
        return (declaration.resource.mode === "data" ? planData : planResource)(planning, declaration);
      case "import":
        if (mode !== "normal") return;
        for (const request of await planning.imports.evaluate(declaration)) {
          if (!walk.session.graph.resources.has(formatDeclaration(request.address)))
            refuseMissingBlock(request, walk.session.optionNames);
        }
        return;
      case "action":
        return void (await actions.expand(declaration));
      case "triggers":
        return planLaterTriggers(planning, declaration);
    }
  };
}

/**
 * Stored objects whose resource block is gone or is not evaluated. They need only their provider, so they are planned
 * concurrently with the walk.
 */
interface Orphans {
  readonly kind: "orphans";
  readonly needs: readonly Declaration[];
  readonly objects: readonly StoredObject[];
}

async function walkSelection(planning: PlanningContext, evaluator: Evaluator, work: PhaseWork): Promise<void> {
  const { walk, draft, selection } = planning;
  const evaluated = new Set(selection.declarations.filter((one) => one.kind === "resource").map(({ id }) => id));
  const orphans: Orphans[] = [];
  for (const [id, stored] of draft.stored) {
    const objects = evaluated.has(id) ? [] : stored.filter(({ address }) => selection.has(address));
    const needs = objects
      .filter(({ address }) => address.mode === "managed")
      .map((object) => providerOfStored(walk.session.graph, object));
    if (objects.length > 0) orphans.push({ kind: "orphans", needs: [...new Set(needs)], objects });
  }
  await runInOrder<Declaration | Orphans>(
    [...selection.declarations, ...orphans],
    ({ needs }) => needs,
    (node) =>
      node.kind === "orphans"
        ? eachInstance(walk.session, node.objects, (object) => planRemoval(planning, object))
        : evaluator.evaluate(node, work),
  );
}

/** In a destroy, a resource is evaluated only where that is needed, and references to it read the prior state. */
async function planNeededForDestroy(
  planning: PlanningContext,
  evaluator: Evaluator,
  declaration: ResourceDeclaration,
): Promise<boolean> {
  const { walk, draft, selection } = planning;
  if (declaration.resource.mode === "data") {
    return inspectResource(evaluator, declaration, draft.objects, async (instance) => {
      const value =
        planning.refresh || !draft.objects.has(instance.id) ? await readIfKnown(evaluator, instance) : undefined;
      if (value)
        draft.objects.set(
          instance.id,
          storedData(instance, value, await planning.providers.bind(declaration.provider, instance, instance.id)),
        );
      return value;
    });
  }
  const doomed = (draft.stored.get(declaration.id) ?? []).filter(({ address }) => selection.has(address));
  const instances = await InstanceSet.expand(walk, declaration);
  draft.instances.set(declaration, instances);
  const succeeded = await eachInstance(walk.session, doomed, (stored) => planRemoval(planning, stored));
  instances.publish(({ id }) => storedOrUnknown(draft.objects.get(id), declaration.schema));
  return succeeded;
}

function assemble(planning: PlanningContext, request: PlanRequest, time: string, putOff: PutOff | undefined): Plan {
  const { walk, draft, mode } = planning;
  const { state, targets, excludes } = request;
  const errored = walk.session.problems.failed;
  const inOrder = (changes: Iterable<ResourceChange>) =>
    [...changes].sort((a, b) => compareObjects(a.address, b.address));
  const changes = inOrder(draft.changes.values());
  keepStoredGzip(planning, state.outputs);
  const { changes: outputs, prior: priorOutputs } = planOutputs(planning, state.outputs);
  const declared = walk.root.node.config.module.variables;
  const kept = [...request.variables].filter(([name]) => !declared.get(name)?.ephemeral);
  const hasWork =
    changes.some(({ action, previousAddress, importing }) => action !== "no-op" || previousAddress || importing) ||
    outputs.some(({ action }) => action !== "no-op") ||
    draft.invocations.length > 0 ||
    (mode === "refresh-only" && (draft.drift.some(({ action }) => action !== "no-op") || changesDeletes(state, draft)));
  return {
    mode,
    time,
    errored,
    refresh: request.refresh,
    unread: request.minimalRefresh ? draft.unread : undefined,
    warnings: [],
    secrets: walk.session.secrets.remote,
    echoes: echoesOutsideChanges(state, draft),
    variables: new Map(kept.map(([name, { value }]) => [name, value])),
    targets,
    excludes,
    changes,
    drift: inOrder(draft.drift),
    outputs,
    knownOutputs: knownOutputs(planning),
    invocations: draft.invocations,
    checks: walk.checks.results(),
    relevantAttributes: relevantAttributes(planning, { changes, outputs }),
    priorState: { ...state, objects: draft.objects, outputs: priorOutputs },
    applyable: hasWork && !errored,
    steps: errored ? [] : planSteps(planning, changes),
    ...putOff,
  };
}

/** What a data source held before counts too, since the old values of other objects may be made from it. */
function echoesOutsideChanges(state: State, draft: PlanDraft): string[] {
  const former = [...state.objects.values()].filter(({ address }) => address.mode === "data");
  const unplanned = [...draft.objects.keys()].filter((id) => !draft.changes.has(id));
  return [...new Set(storedEchoes([...former, ...unplanned.map((id) => draft.objects.get(id)!)]))];
}

/** Whether the refresh changed what the state says of deletes: their order, or whether they are skipped. */
function changesDeletes(state: State, draft: PlanDraft): boolean {
  return [...draft.objects].some(([id, { address, dependencies, createBeforeDestroy, skipDestroy }]) => {
    const old = address.mode === "managed" ? state.objects.get(id) : undefined;
    return (
      old &&
      (old.createBeforeDestroy !== createBeforeDestroy ||
        old.skipDestroy !== skipDestroy ||
        old.dependencies.length !== dependencies.length)
    );
  });
}
