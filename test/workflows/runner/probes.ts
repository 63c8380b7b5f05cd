// The verbs that look at what earlier commands left.
import fs from "node:fs";
import { lines } from "./commands.ts";
import * as F from "./facts.ts";

// The operations in the last event stream, as "begin ACTION ADDRESS" and "end ACTION ADDRESS".
function operations(context) {
  const edges = { apply_start: "begin", apply_complete: "end" };
  return context.events
    .filter(({ type }) => edges[type])
    .map(({ type, hook }) => `${edges[type]} ${hook.action} ${hook.resource.addr}`);
}

const finished = (log) => log.filter((entry) => entry.startsWith("end ")).map((entry) => entry.slice("end ".length));

// Each chain "A < B < C" claims that A ended before B began, and B before C.
function orderFacts(log, chains) {
  return F.merge(
    chains.flatMap((chain) =>
      chain.split(" < ").flatMap((later, index, all) => {
        if (index === 0) return [];
        const ended = log.indexOf(`end ${all[index - 1]}`);
        return { [`holds: ${all[index - 1]} < ${later}`]: ended >= 0 && ended < log.indexOf(`begin ${later}`) };
      }),
    ),
  );
}

export const probes = {
  state: (context) => context.stateFacts(),
  lock: (context) => F.lockFacts(context.read(".terraform.lock.hcl")),
  files: (context, { args }) => F.merge(args.map((name) => ({ [`file ${name}`]: context.read(name) }))),
  exists: (context, { args }) => F.merge(args.map((name) => ({ [`exists ${name}`]: fs.existsSync(context.at(name)) }))),
  warned: (context) => ({ warned: context.diagnostics.some(({ severity }) => severity === "warning") }),

  // shows TEXT...: the last command printed these names, values or messages from the configuration.
  shows: (context, { args }) =>
    F.merge(args.map((text) => ({ [`holds: shows ${text}`]: context.printed.includes(text) }))),

  // order CHAIN...: judged on the last event stream.
  order: (context, { args }) => orderFacts(operations(context), args),

  // marks CHAIN...: which "mark" commands provisioners ran since the last such step, and their order.
  marks(context, { args }) {
    const log = lines(context.read(context.env.MARK_LOG) ?? "");
    context.write(context.env.MARK_LOG, "");
    return { marks: finished(log).sort(), ...orderFacts(log, args) };
  },

  // sh SCRIPT: the exit code and the lines printed. The script can call the engine as "engine".
  async sh(context, step) {
    const { exit, stdout } = await context.finish(["sh", "-ec", step.args[0]], step);
    return { exit, stdout: stdout.trim() ? lines(stdout) : undefined };
  },
};
