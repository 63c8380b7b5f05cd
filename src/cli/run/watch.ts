// `plan -watch`: the loop, and the keyboard.
import { fail } from "../../diagnostics/diagnostic.ts";
import { resolveFrom } from "../../disk/links.ts";
import { isPipeOrDevice } from "../../disk/pipes.ts";
import { PlanWatch } from "../../project/watch/watch.ts";
import { asSingleRoot } from "../../repository/single-root.ts";
import { planRequest } from "../../runtime/plan-request.ts";
import type { Project } from "../../runtime/project.ts";
import { WatchView } from "../../views/text/watch.ts";
import type { Context, STATE_FLAG } from "../command.ts";
import type { FlagValues } from "../flags.ts";
import { isForAll } from "../repository/flags.ts";
import { fullOrSummary, type PLANNING_FLAGS, planningOptions } from "./plan-flags.ts";

type WatchFlags = FlagValues<typeof PLANNING_FLAGS & typeof STATE_FLAG>;

const WRITES = "A watch writes no file. Do that with a plan of its own.";
const FOR_PEOPLE = "A watch is for people to read. For JSON, run a plan of its own.";
const ONE_ROOT = "A watch follows one root. Run it there, with -chdir=DIR before the command.";

/** By the key of a flag's value: its name, and why it does not go with a watch. */
const REFUSED: Record<string, readonly [name: string, reason: string]> = {
  out: ["-out", "A watched plan rests on an earlier reading and on no lock. Save a plan of its own."],
  detailedExitcode: ["-detailed-exitcode", "A watch ends only when it is stopped. Leave one of them out."],
  generateConfigOut: ["-generate-config-out", WRITES],
  writeMoved: ["-write-moved", WRITES],
  json: ["-json", FOR_PEOPLE],
  jsonInto: ["-json-into", FOR_PEOPLE],
  all: ["-all", ONE_ROOT],
  changedSince: ["-changed-since", ONE_ROOT],
};

/** `project` is without the settings of terrane.hcl, which each plan reads anew. */
export async function watchPlans({ flags, project, view, stdout, style, terminal }: Context<WatchFlags>) {
  checkFlags(project, flags);
  let [isFirst, mayAsk] = [true, true];
  const hasKeys = terminal.streams.stdin.isTTY === true;
  const answers = new Map<string, Promise<string | undefined> | undefined>();
  const watched: Project = {
    ...project,
    // Later plans read little, and their lines of progress would bury the differences.
    emit: (event) => (isFirst || !event.type.startsWith("operation-") ? project.emit(event) : undefined),
    // Only at the start and after Enter: at a save, a question would hold up the watch while somebody is in the editor.
    async ask(question) {
      if (mayAsk && !answers.has(question.title)) answers.set(question.title, project.ask?.(question));
      return answers.get(question.title);
    },
  };
  await using watch = new PlanWatch(project, async () => ({
    project: await asSingleRoot(watched),
    options: planningOptions(project, flags),
  }));
  const screen = new WatchView(stdout, view, { style, showSensitive: flags.showSensitive, plan: fullOrSummary(flags) });

  for (; ; isFirst = false) {
    const made = await watch.plan();
    if (project.signal.aborted) return 0;
    screen.showPlan(made, hasKeys);
    terminal.flush();
    // Only while idle: during a plan, a provider's helper may ask for a code.
    using _ = terminal.onEnter(() => watch.readAgain());
    const cause = await watch.changed();
    if (!cause) return 0;
    mayAsk = hasKeys && cause.kind === "request";
    screen.showCause(cause);
  }
}

/** No save can mend a flag, so those errors end the command. */
function checkFlags(project: Project, flags: WatchFlags): void {
  for (const [key, value] of Object.entries(flags)) {
    const refusal = value ? REFUSED[key] : undefined;
    if (refusal) fail(`${refusal[0]} does not go with -watch`, refusal[1]);
  }
  isForAll(flags);
  const pipe = [flags.state ?? [], flags.targetFiles, flags.excludeFiles]
    .flat()
    .find((file) => isPipeOrDevice(resolveFrom(project.dir, file)));
  if (pipe) fail("A pipe cannot be watched", `${pipe} is not a file that can be read again. Save it as one.`);
  planRequest(planningOptions(project, { ...flags, targetFiles: [], excludeFiles: [] }), project.optionNames);
}
