// Shows how much of a workload's time any quicker start could save. The method is in docs/performance.md.
import { range } from "./arithmetic.mjs";
import { main, positiveInteger, resolveCommand, select } from "./options.mjs";
import { compare, measure, typical } from "./speed/measure.mjs";
import { publicModules } from "./speed/public-modules.mjs";
import { bound, fastestPeer, machineLine, ratio, wallCell } from "./speed/report.mjs";
import { startResident } from "./speed/resident.mjs";
import { workloads } from "./speed/workloads.mjs";
import { table } from "./table.mjs";

const USAGE = `usage: npm run bench:floor -- [--only NAME,...] [--peers tofu,terraform] [--repeats N] [--json]
                              [--engine "COMMAND"] [--modules FOLDER]`;
const OPTIONS = {
  only: { type: "string" },
  peers: { type: "string", default: "tofu,terraform" },
  repeats: { type: "string", default: "3" },
  json: { type: "boolean" },
  modules: { type: "string" },
};

const WARM_UPS = 3;
const LIMIT_SECONDS = 300;
/** Each contestant's part in a quick workload is repeated. The peers take minutes on the others. */
const QUICK_SECONDS = 3;

async function race(workload, { engine, resident, peers, repeats }) {
  const project = workload.build(workload.sizes?.full);
  const run = (command) => measure(command, project, LIMIT_SECONDS);
  for (const _ of range(WARM_UPS)) await run(resident);
  const contestants = [{ name: "terrane", command: engine }, { name: "resident", command: resident }, ...peers];
  const runs = contestants.map(() => []);
  for (const _ of range(workload.repeats ?? repeats)) {
    for (const [i, contestant] of contestants.entries()) {
      const isSlowPeer = peers.includes(contestant) && runs[i][0]?.total.wall > QUICK_SECONDS;
      if (!isSlowPeer) runs[i].push(await run(contestant.command));
    }
  }
  const [terrane, floor, ...others] = contestants.map(({ name }, i) => ({ name, ...typical(runs[i]) }));
  const peer = fastestPeer([terrane, ...others]) ?? others[0];
  return { name: workload.name, terrane, floor: compare(floor, terrane, "terrane"), peer };
}

function row({ name, terrane, floor, peer }) {
  const cells = (run) => [wallCell(run), bound(ratio([run, peer], "wall"), 1)];
  return [name, `${wallCell(peer)} (${peer.name})`, ...cells(terrane), ...cells(floor)];
}

await main(USAGE, OPTIONS, async ({ only, modules, json, engine, ...options }) => {
  const chosen = select(modules ? [...workloads, publicModules(modules)] : workloads, only);
  const peers = options.peers.split(",").map((name) => ({ name, command: resolveCommand(name) }));
  const repeats = positiveInteger("repeats", options.repeats);
  const resident = await startResident();
  const results = [];
  for (const workload of chosen) results.push(await race(workload, { engine, resident, peers, repeats }));

  const header = ["workload", "faster peer s", "terrane s", "ratio", "resident s", "ratio"];
  console.log(
    json ? JSON.stringify(results, null, 2) : `${table([header, ...results.map(row)])}\nOn ${machineLine()}.`,
  );
  const failed = results.flatMap(({ terrane, floor, peer }) => [terrane, floor, peer]).filter((run) => run.problem);
  for (const { name, problem } of failed) console.error(`${name}: ${problem}`);
  return failed.length > 0 ? 1 : 0;
});
