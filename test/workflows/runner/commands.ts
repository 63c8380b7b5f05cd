// The verbs that run Terrane or a peer. Each takes (context, step) and returns the facts that it observed.
import { signal, until } from "../../rig/job.mjs";
import * as F from "./facts.ts";

const PLAN_FILE = "tfplan";

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean);

// The changes that began and did not fail. Counting completions would be racy: the references lose
// one when two objects of the same address are deleted at once.
function changesDone({ events }) {
  const named = (type) =>
    events.filter((event) => event.type === type).map(({ hook }) => `${hook.action} ${hook.resource.addr}`);
  const failed = named("apply_errored");
  return named("apply_start").filter((entry) => /^(create|update|delete) /.test(entry) && !failed.includes(entry));
}

async function change(context, step, command, args) {
  const facts = await context.runStream(step, [command, "-json", ...args]);
  const done = changesDone(context);
  return { ...facts, done: F.sorted(done), ...context.stateFacts() };
}

export const commands = {
  // init ARGS: the exit code.
  init: async (context, step) => ({ exit: (await context.run(step, ["init", "-input=false", ...step.args])).exit }),

  // validate ARGS: the verdict and the places of the diagnostics.
  async validate(context, step) {
    const { exit, stdout } = await context.run(step, ["validate", "-json", ...step.args]);
    const report = JSON.parse(stdout);
    context.diagnostics = report.diagnostics ?? [];
    return { exit, valid: report.valid, ...F.diagnosticFacts(context.diagnostics) };
  },

  // plan ARGS: saves "tfplan"; the detailed exit code, the diagnostics and what "show -json" says.
  async plan(context, step) {
    const facts = await context.runStream(step, [
      "plan",
      "-json",
      "-input=false",
      "-detailed-exitcode",
      `-out=${PLAN_FILE}`,
      ...step.args,
    ]);
    if (facts.exit !== 0 && facts.exit !== 2) return facts;
    const { exit, ...plan } = await context.runJson(step, ["show", "-json", PLAN_FILE], F.planFacts);
    return { ...facts, "exit of show": exit || undefined, ...plan };
  },

  // apply ARGS, destroy ARGS: auto-approved; the diagnostics, the operations done and the state.
  apply: (context, step) => change(context, step, "apply", ["-input=false", "-auto-approve", ...step.args]),
  destroy: (context, step) => change(context, step, "destroy", ["-input=false", "-auto-approve", ...step.args]),

  // deploy ARGS: "plan ARGS", then "apply tfplan".
  async deploy(context, step) {
    const { exit, errors, warnings, ...plan } = await commands.plan(context, step);
    if (exit !== 0 && exit !== 2) return { exit, errors, stopped: "while planning" };
    const applied = await change(context, step, "apply", [PLAN_FILE]);
    return { "plan exit": exit, "plan warnings": warnings, ...plan, ...applied };
  },

  // settled ARGS: a plain "plan -detailed-exitcode", which must find nothing to do.
  async settled(context, step) {
    const { exit } = await context.run(step, ["plan", "-input=false", "-detailed-exitcode", ...step.args]);
    return { "holds: no changes": exit === 0 };
  },

  // outputs ARGS: "output -json".
  outputs: (context, step) => context.runJson(step, ["output", "-json", ...step.args], F.outputFacts),

  // run ARGS: any command line; the exit code.
  run: async (context, step) => ({ exit: (await context.run(step, step.args)).exit }),

  // prints ARGS: any command line whose output is meant for scripts; the exit code and the lines.
  async prints(context, step) {
    const { exit, stdout } = await context.run(step, step.args);
    return { exit, stdout: lines(stdout) };
  },

  // json ARGS | PATH...: any command line that prints JSON; the values at the paths.
  json(context, step) {
    const bar = step.args.indexOf("|");
    const select = (document) =>
      F.merge(step.args.slice(bar + 1).map((path) => F.selectFacts(document, path.split("."))));
    return context.runJson(step, step.args.slice(0, bar), select);
  },

  // events ARGS: any command line with -json; the event types per resource and the summaries.
  events: async (context, step) => ({ ...(await context.runStream(step, step.args)), ...F.eventFacts(context.events) }),

  // test ARGS: the status of each file and run block.
  test: async (context, step) => ({
    exit: (await context.runStream(step, ["test", "-json", ...step.args])).exit,
    ...F.testFacts(context.events),
  }),

  // graph ARGS: which resources depend on which.
  async graph(context, step) {
    const { exit, stdout } = await context.run(step, ["graph", ...step.args]);
    return { exit, ...F.graphFacts(stdout) };
  },

  // start FILE ARGS: runs ARGS in the background, and goes on once FILE exists.
  async start(context, step) {
    const [file, ...args] = step.args;
    context.background = context.start(context.commandLine(step, args), step);
    const hasEnded = () => context.background.result.code !== undefined;
    await until(`${file} existed`, () => hasEnded() || context.read(file) !== null);
    return { "holds: still running": !hasEnded() };
  },

  // finish [interrupt|crash]: waits for the background command, after SIGINT or SIGKILL if asked.
  async finish(context, { args: [how] }) {
    if (how === "interrupt") signal(context.background.pid, "SIGINT");
    if (how === "crash") context.background.kill();
    const { code: exit } = await context.background.done;
    return how === "crash" ? {} : { exit };
  },
};
