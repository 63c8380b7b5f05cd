// Times Terrane beside its peers. The method is in docs/development.md.
import os from "node:os";
import { UsageError, main, positiveInteger, resolveCommand, select } from "./options.mjs";
import { compare, measure, typical } from "./speed/measure.mjs";
import { exponent, ratio, summaryLine, summaryTable, workloadTable } from "./speed/report.mjs";
import { workloads } from "./speed/workloads.mjs";

const USAGE = `usage: npm run bench -- [--only NAME,...] [--size small|full] [--peers tofu,terraform|none] [--json]
                        [--n N] [--repeats N] [--limit SECONDS] [--engine "COMMAND"]
workloads: ${workloads.map(({ name }) => name).join(", ")}`;

const OPTIONS = {
  only: { type: "string" },
  size: { type: "string", default: "small" },
  peers: { type: "string", default: "tofu,terraform" },
  json: { type: "boolean" },
  n: { type: "string" },
  repeats: { type: "string" },
  limit: { type: "string" },
};

const STEP_LIMIT_SECONDS = { small: 60, full: 300 };

/** One run per contestant. They take turns, so that a busy spell on the machine falls on all of them. */
async function race(contestants, project, repeats, limit) {
  const runs = contestants.map(() => []);
  for (let round = 0; round < repeats; round++) {
    for (const [i, { command }] of contestants.entries()) {
      if (runs[i].every((run) => run.status === "ok")) runs[i].push(await measure(command, project, limit));
    }
  }
  return runs.map(typical);
}

async function benchmark(workload, contestants, settings) {
  const n = workload.sizes && (settings.n ?? workload.sizes[settings.size]);
  const repeats = settings.repeats ?? workload.repeats ?? 1;
  const tenths = n >= 10 ? await race(contestants, workload.build(Math.round(n / 10)), repeats, settings.limit) : [];
  const measured = await race(contestants, workload.build(n), repeats, settings.limit);
  const runs = measured.map((run, i) => ({
    name: contestants[i].name,
    ...(tenths[i]?.status === "failed" ? tenths[i] : run),
    tenth: tenths[i]?.total,
    growth: exponent(tenths[i], run),
  }));
  for (const peer of runs.slice(1)) runs[0] = compare(runs[0], peer, peer.name);
  const ratios = { wall: ratio(runs, "wall"), cpu: ratio(runs, "cpu"), peakMb: ratio(runs, "peakMb") };
  return { name: workload.name, n, runs, ratios };
}

await main(USAGE, OPTIONS, async (options) => {
  if (!Object.hasOwn(STEP_LIMIT_SECONDS, options.size)) throw new UsageError("--size is small or full");
  const number = (name) => options[name] && positiveInteger(name, options[name]);
  const settings = {
    size: options.size,
    n: number("n"),
    repeats: number("repeats"),
    limit: number("limit") ?? STEP_LIMIT_SECONDS[options.size],
  };
  const chosen = select(workloads, options.only);
  const peers = options.peers === "none" ? [] : options.peers.split(",").filter(Boolean);
  const contestants = [
    { name: "engine", command: options.engine },
    ...peers.map((peer) => ({ name: peer, command: resolveCommand(peer) })),
  ];

  const progress = options.json ? console.error : console.log;
  const results = [];
  for (const workload of chosen) {
    results.push(await benchmark(workload, contestants, settings));
    progress(workloadTable(results.at(-1)));
  }
  const summary = summaryLine(results);
  const machine = { cores: os.availableParallelism(), load: os.loadavg()[1] };
  console.log(
    options.json
      ? JSON.stringify({ settings, machine, results, summary }, null, 2)
      : `${summaryTable(results)}\n${summary}`,
  );
  return results.every(
    ({ runs: [engine, ...others] }) => engine.status === "ok" && others.every((peer) => peer.status !== "failed"),
  )
    ? 0
    : 1;
});
