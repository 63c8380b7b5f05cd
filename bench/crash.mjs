// Interrupts an apply and counts what the engine forgets. The method is in docs/development.md.
import { sum } from "./arithmetic.mjs";
import { FAILURES, moments, SCENARIOS } from "./crash/scenarios.mjs";
import { trial } from "./crash/trial.mjs";
import { main, positiveInteger, select } from "./options.mjs";
import { table } from "./table.mjs";

const COUNTS = {
  existing: "objects that exist",
  printed: "  of them printed as complete",
  lostPrinted: "FORGOTTEN, printed as complete",
  lostInFlight: "forgotten, in flight",
  unwarned: "  of them not named in a warning",
  lostElsewhere: "printed, unknown to a new checkout",
  unreadable: "UNREADABLE or emptied states",
  manualLocks: "locks needing force-unlock",
  manualPushes: 'states needing "state push"',
  orphans: "orphaned providers",
  createdAfter: "objects created after the strike",
  uploads: "state uploads",
  stuck: "next apply FAILS to finish",
};

const USAGE = `usage: npm run bench:crash -- [--only NAME,...] [--trials N] [--seed TEXT] [--pause MS] [--json]
                              [--engine "COMMAND"]
scenarios: ${SCENARIOS.map(({ name }) => name).join(", ")}`;

const OPTIONS = {
  trials: { type: "string", default: "5" },
  seed: { type: "string", default: "1" },
  only: { type: "string" },
  pause: { type: "string", default: "100" },
  json: { type: "boolean" },
};

function add(trials, count) {
  const values = trials.map((counts) => counts[count]).filter(Number.isFinite);
  return values.length > 0 ? sum(values) : "-";
}

await main(USAGE, OPTIONS, async (options) => {
  const repeats = positiveInteger("trials", options.trials);
  const pauseMs = positiveInteger("pause", options.pause);
  const results = [];
  for (const scenario of select(SCENARIOS, options.only)) {
    const trials = [];
    for (const at of moments(scenario, options.seed, repeats)) {
      const counts = await trial(options.engine, scenario, at, pauseMs).catch((error) => ({ error: error.message }));
      trials.push({ ...at, ...counts });
      const news = Object.entries(counts)
        .filter(([, value]) => value)
        .map(([count, value]) => `${count}=${value}`);
      console.error(`${scenario.name} after ${at.objects} objects: ${news.join(" ")}`);
    }
    results.push({ name: scenario.name, trials });
  }

  const all = results.flatMap(({ trials }) => trials);
  const total = (count) => sum(all.map((counts) => counts[count] ?? 0));
  const errors = all.filter(({ error }) => error).length;
  const failed = errors > 0 || FAILURES.some((count) => total(count) > 0);
  const summary =
    `crash: ${failed ? "FAIL" : "PASS"}; ${all.length} trials (${errors} errors), ` +
    `forgotten ${total("lostPrinted")}/${total("printed")} printed and ${total("lostInFlight")} in flight, ` +
    `${total("unreadable")} unreadable, ${total("manualLocks")} manual locks, ${total("orphans")} orphaned providers`;
  const rows = Object.entries(COUNTS).map(([count, label]) => [
    label,
    ...results.map(({ trials }) => add(trials, count)),
  ]);
  const header = ["", ...results.map(({ name, trials }) => `${name} x${trials.length}`)];
  console.log(options.json ? JSON.stringify({ results, summary }) : `${table([header, ...rows])}\n${summary}`);
  return failed ? 1 : 0;
});
