// The controller with many objects: time to Ready, one resync, and memory. Each size gets a new cluster.
import { readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { install, monitored, Space } from "../test/controller/estate.mjs";
import { cleanUp } from "../test/rig/clean-up.mjs";
import { startFakeGcp } from "../test/rig/fake-gcp/server.mjs";
import { Folder } from "../test/rig/folder.mjs";
import { plainEnv, run, signal, start, tail } from "../test/rig/job.mjs";
import { startKubernetes } from "../test/rig/servers/kubernetes.mjs";
import { main, positiveInteger } from "./options.mjs";
import { table } from "./table.mjs";

const USAGE = "npm run bench:controller -- [--sizes 250,500,1000] [--engine COMMAND]";
/** One bucket in this many is referred to by the others. */
const GROUP = 10;
const TICKS_PER_SECOND = 100;

const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
const peakMb = (pid) => Number(/VmHWM:\s*(\d+)/.exec(proc(pid, "status"))[1]) / 1024;

function cpuSeconds(pid) {
  const [user, system] = proc(pid, "stat").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

function specOf(index) {
  const values = { name: `bucket-${index}`, location: "EU" };
  const leader = { kind: "StorageBucket", name: `b${index - (index % GROUP)}`, attribute: "name" };
  return index % GROUP === 0 ? { values } : { values, refs: { "labels.leader": leader } };
}

/** From the moment a new controller leads until every object has been reconciled and found ready. */
async function timePass(launch, size) {
  const controller = await monitored(launch);
  const waitFor = async (metric, value) => {
    while ((await controller.metric(metric)) < value) {
      if (controller.result.code !== undefined) throw new Error(tail(controller.result.output));
      await sleep(100);
    }
  };
  await waitFor("terrane_leader", 1);
  const [began, cpuBefore] = [performance.now(), cpuSeconds(controller.pid)];
  await waitFor("terrane_objects_ready", size);
  const seconds = (performance.now() - began) / 1000;
  const [plugin] = proc(controller.pid, `task/${controller.pid}/children`).split(" ");
  const cost = {
    seconds,
    cpu: cpuSeconds(controller.pid) - cpuBefore,
    mb: peakMb(controller.pid),
    pluginMb: peakMb(plugin),
  };
  signal(controller.pid, "SIGTERM");
  await controller.done;
  return cost;
}

async function measure(engine, size) {
  const [gcp, cluster] = await Promise.all([startFakeGcp(), startKubernetes()]);
  const cwd = new Folder({ "main.tf": 'provider "google" {\n  project = "acme-dev"\n}\n' }).dir;
  const env = { ...plainEnv(), ...gcp.env, HOME: new Folder().dir, TF_CLI_CONFIG_FILE: process.env.TF_CLI_CONFIG_FILE };
  const terrane = (args) => run([...engine, ...args.split(" ")], { cwd, env });
  await terrane("init");
  cluster.kubectl("apply --server-side -f -", await terrane("controller crds google_storage_bucket"));
  cluster.kubectl("wait --for=condition=Established crd --all");
  const account = install(cluster, await terrane("controller manifests"));
  const space = await Space.create(cluster, "bench");
  for (let index = 0; index < size; index++) await space.add(`StorageBucket/b${index}`, specOf(index));

  const launch = (listen) => start([...engine, "controller", "run", listen], { cwd, env: { ...env, ...account } });
  const create = await timePass(launch, size);
  if (gcp.cloud.buckets.size !== size) throw new Error(`${gcp.cloud.buckets.size} buckets were made, not ${size}`);
  const resync = await timePass(launch, size);
  cleanUp();
  const seconds = [create.seconds, create.cpu, resync.seconds, resync.cpu].map((value) => value.toFixed(1));
  const memory = ["mb", "pluginMb"].map((key) => Math.round(Math.max(create[key], resync[key])));
  return [size, ...seconds, ...memory, loadavg()[0].toFixed(1)];
}

await main(USAGE, { sizes: { type: "string", default: "250,500,1000" } }, async ({ engine, sizes }) => {
  const rows = [["objects", "to Ready s", "own CPU s", "resync s", "own CPU s", "peak MB", "plugin MB", "load"]];
  for (const size of sizes.split(",").map((text) => positiveInteger("sizes", text)))
    rows.push(await measure(engine, size));
  console.log(`${table(rows, 0)}\n\n${availableParallelism()} cores, Node ${process.version}`);
  return 0;
});
