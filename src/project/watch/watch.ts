// `plan -watch`. Each plan is an ordinary one, made from scratch. What makes it quick is kept beside it: the parsed
// files, the states, the plugins and their answers.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { VariableInput } from "../../config/variable-sources.ts";
import { type Diagnostic, diagnosticsOf } from "../../diagnostics/diagnostic.ts";
import { recordInputs } from "../../disk/inputs.ts";
import { resolveFrom } from "../../disk/links.ts";
import { isPipeOrDevice } from "../../disk/pipes.ts";
import { Reading } from "../../disk/reading.ts";
import { type Loaded, loadFolder } from "../../runtime/config.ts";
import type { StateLocation } from "../../runtime/events.ts";
import { Gate, guardsOf } from "../../runtime/gate.ts";
import type { Plan } from "../../runtime/model.ts";
import { openRun } from "../../runtime/open-run.ts";
import { planRequest, readsAllData } from "../../runtime/plan-request.ts";
import { PluginPool } from "../../runtime/plugin-pool.ts";
import type { Project } from "../../runtime/project.ts";
import { Redactor } from "../../values/redactor.ts";
import { checkHasFiles, type PlanningOptions, withPresetGuard } from "../plan.ts";
import { KeptAnswers } from "./answers.ts";
import { KeptSources, savedFiles } from "./files.ts";
import { KeptStates } from "./states.ts";

const POLL_MS = 30;
/** Many files are looked at less often, so that an idle watch takes at most this share of a core. */
const MOST_BUSY = 0.03;
/** How often a plan is made again, unseen, because a file was saved meanwhile. */
const MOST_RETRIES = 3;
/** Plugins keep memory for every call, about 2 KB in aws's. After so many they are replaced, and their answers stay. */
const MOST_CALLS = 10_000;

/** Called for each plan, since these come from files too. It may throw a DiagnosticError. */
export type Prepare = () => Promise<{ readonly project: Project; readonly options: PlanningOptions }>;

export interface WatchedPlan {
  /** Undefined if planning could not begin. A whole plan may still have errors, from a guard or a policy. */
  readonly plan: Plan | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** Both are undefined until the state has been read. */
  readonly where: StateLocation | undefined;
  /** Nothing that the plan knows of the real objects is older than this. */
  readonly readAt: Date | undefined;
  /** Every secret that the last plan to begin has met. */
  readonly secrets: Redactor;
}

/** Why there is a new plan. `files` are relative to the project's folder, and leave out any that a secret names. */
export type Cause =
  | { readonly kind: "files"; readonly files: readonly string[] }
  | { readonly kind: "state" | "other-state" | "request" };

/** One reading of the real objects, for one version of the state. It has its own plugins, since they keep things too. */
interface RealObjects {
  readonly version: string;
  readonly readAt: Date;
  readonly plugins: PluginPool;
  readonly answers: KeptAnswers;
}

/** Call `plan` and `changed` in turn. Disposing of it ends the plugins. */
export class PlanWatch implements AsyncDisposable {
  readonly #sources = new KeptSources();
  #files = new Reading();
  #states: KeptStates | undefined;
  #objects: RealObjects | undefined;
  #secrets = new Redactor();
  #isRequested = false;

  constructor(
    private readonly base: Pick<Project, "dir" | "signal">,
    private readonly prepare: Prepare,
  ) {}

  /** The plan of the files as they are now. Its diagnostics are in the result, and are not emitted. */
  async plan(): Promise<WatchedPlan> {
    if (this.#isRequested) await this[Symbol.asyncDispose]();
    this.#isRequested = false;
    for (let retries = 0; ; retries++) {
      const made = await this.#planOnce();
      if (retries === MOST_RETRIES || this.base.signal.aborted || this.#files.isCurrent()) return made;
      await savedFiles(this.#files);
    }
  }

  /** Has the next plan read the states and the real objects again. */
  readAgain(): void {
    this.#isRequested = true;
  }

  /** Waits for a reason to plan again. Undefined after an interrupt. */
  async changed(): Promise<Cause | undefined> {
    const { dir, signal } = this.base;
    for (let lastCost = 0; !signal.aborted; ) {
      if (this.#isRequested) return { kind: "request" };
      const kind = this.#states?.news();
      if (kind) return { kind };
      const began = performance.now();
      if (!this.#files.isCurrent()) {
        const files = await savedFiles(this.#files);
        const open = files.filter((file) => !this.#secrets.holdsSecret(`${file} ${path.relative(dir, file)}`));
        return { kind: "files", files: open.map((file) => path.relative(dir, file) || ".") };
      }
      const cost = performance.now() - began;
      // One slow look may be the machine's doing.
      await sleep(Math.max(POLL_MS, Math.min(cost, lastCost) / MOST_BUSY));
      lastCost = cost;
    }
    return undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using _plugins = this.#objects?.plugins;
    await using _states = this.#states;
    [this.#objects, this.#states] = [undefined, undefined];
  }

  async #planOnce(): Promise<WatchedPlan> {
    const diagnostics: Diagnostic[] = [];
    let plan: Plan | undefined;
    using _ = recordInputs((this.#files = new Reading()));
    try {
      const { project, options } = await this.prepare();
      const emit: Project["emit"] = (event) => {
        if (event.type === "diagnostic") diagnostics.push(event.diagnostic);
        else if (event.type === "planned") plan = event.plan;
        else project.emit(event);
      };
      await this.#run({ ...project, emit }, withPresetGuard(project, options));
    } catch (caught) {
      diagnostics.push(...diagnosticsOf(caught));
    }
    this.#objects?.answers.endPlan(plan);
    if (plan) {
      this.#objects?.plugins.endUnused();
      this.#states?.endUnused();
    }
    return { plan, diagnostics, where: this.#states?.where, readAt: this.#objects?.readAt, secrets: this.#secrets };
  }

  async #run(project: Project, options: PlanningOptions): Promise<void> {
    const request = planRequest(options, project.optionNames);
    const variableInputs = options.variableInputs?.map((input) => toReadAgain(project, input));
    const loaded = await loadFolder(project, { variableInputs, files: this.#sources.filesOf(project.dir) });
    const states = await this.#statesFor(project, loaded, options);
    const { plugins, answers } = await this.#objectsOf(states);
    await using run = await openRun(
      states.enter(project, loaded),
      { ...options, variableInputs, plugins },
      {
        operation: "plan",
        readsAllData: readsAllData(request),
        loaded,
        store: states.store,
        interpose: (lease) => answers.around(lease),
      },
    );
    this.#secrets = run.session.secrets.all;
    try {
      checkHasFiles(run, request);
      const made = await run.plan(request);
      if (!made.errored) new Gate(guardsOf(options), project.optionNames).check(made);
      run.throwErrors();
    } catch (caught) {
      run.rethrow(caught);
    }
  }

  async #statesFor(project: Project, loaded: Loaded, options: PlanningOptions): Promise<KeptStates> {
    if (await this.#states?.suits(project, loaded)) return this.#states!;
    await this.#states?.[Symbol.asyncDispose]();
    this.#states = undefined;
    return (this.#states = await KeptStates.open(project, loaded, options));
  }

  async #objectsOf({ version }: KeptStates): Promise<RealObjects> {
    const kept = this.#objects?.version === version ? this.#objects : undefined;
    if (kept && kept.answers.calls < MOST_CALLS) return kept;
    await this.#objects?.plugins[Symbol.asyncDispose]();
    const { readAt, answers } = kept ?? { readAt: new Date(), answers: new KeptAnswers(this.base.dir) };
    answers.calls = 0;
    return (this.#objects = { version, readAt, plugins: new PluginPool(), answers });
  }
}

/** A variables file is read once for each object that names it. That must stay so for a pipe, which is empty afterwards. */
function toReadAgain({ dir }: Project, input: VariableInput): VariableInput {
  return input.kind === "var-file" && !isPipeOrDevice(resolveFrom(dir, input.path)) ? { ...input } : input;
}
