// Takes the contestants, each a { name, command }, through one workload. The first is the engine.
import { compare, measure, typical } from "./measure.mjs";
import { exponent, fastestPeer, ratio } from "./report.mjs";
import { init } from "./steps.mjs";

/** One run per contestant. They take turns, so that a busy spell on the machine falls on all of them. */
async function race(contestants, workload, n, settings) {
  const project = workload.build(n);
  const runs = contestants.map(() => []);
  // Installing reads the plugin. Otherwise whoever goes first would pay for fetching it from the disk.
  if (workload.plugin) await measure(contestants[0].command, { files: project.files, steps: [init] }, settings.limit);
  for (let round = 0; round < (settings.repeats ?? workload.repeats ?? 1); round++) {
    for (const [i, { command, env }] of contestants.entries()) {
      if (runs[i].every((run) => run.status === "ok"))
        runs[i].push(await measure(command, project, settings.limit, env));
    }
  }
  return contestants.map((contestant, i) => ({ ...contestant, n, ...typical(runs[i]) }));
}

/** The peer, with the variables that Terrane sets for a plugin. */
function withPluginVariables({ name, command }, plugin) {
  const loggers = ["SDK", "SDK_PROTO", "SDK_FRAMEWORK", `PROVIDER_${plugin.toUpperCase()}`];
  const env = { ...Object.fromEntries(loggers.map((logger) => [`TF_LOG_${logger}`, "off"])), GOGC: "200" };
  return { name: `${name}, tuned`, command, env };
}

/** A contestant's run at the last size, with what the smaller ones add. A failure at any size counts. */
function joined(runs) {
  const [tenth, last] = [runs.length > 1 ? runs[0] : undefined, runs.at(-1)];
  return {
    ...(runs.find(({ status }) => status === "failed") ?? last),
    growth: exponent(tenth, last),
    curve: runs.map(({ n, total }) => ({ n, wall: total.wall })),
  };
}

export async function benchmark(workload, contestants, settings) {
  const { name, sizes, plugin, charted } = workload;
  const n = sizes && (settings.n ?? sizes[settings.size]);
  const divisors = settings.publish && charted ? [10, 3] : [10];
  const smaller = n >= 10 ? divisors.map((divisor) => Math.round(n / divisor)) : [];
  const measured = [];
  for (const size of [...smaller, n]) measured.push(...(await race(contestants, workload, size, settings)));
  const runs = contestants.map((contestant) => joined(measured.filter((run) => run.name === contestant.name)));
  for (const peer of runs.slice(1)) runs[0] = compare(runs[0], peer, peer.name);
  const faster = settings.publish && plugin && fastestPeer(runs);
  const [tuned] = faster ? await race([withPluginVariables(faster, plugin)], workload, n, settings) : [];
  const ratios = { wall: ratio(runs, "wall"), cpu: ratio(runs, "cpu"), peakMb: ratio(runs, "peakMb") };
  return { name, n, charted, runs, tuned, ratios };
}
