// Times `plan -watch` on a large module with the aws provider. The method is in docs/watch.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onCleanUp } from "../test/rig/clean-up.mjs";
import { Folder } from "../test/rig/folder.mjs";
import { plainEnv, run } from "../test/rig/job.mjs";
import { range } from "./arithmetic.mjs";
import { generatedModule } from "./editor/module.mjs";
import { main, positiveInteger } from "./options.mjs";
import { ProcessTree } from "./process-tree.mjs";
import { table } from "./table.mjs";

const USAGE = `usage: npm run bench:watch -- [--module FOLDER] [--timed N] [--saves N] [--json] [--engine "COMMAND"]`;
const OPTIONS = {
  module: { type: "string" },
  timed: { type: "string", default: "40" },
  saves: { type: "string", default: "1000" },
  json: { type: "boolean" },
};

const TARGET_MS = 300;
/** Resident memory moves by about this much from one collection to the next. */
const NOISE_MB = 10;
const FRESH_RUNS = 3;

const PROVIDER = `provider "aws" {
  region                      = "eu-west-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
`;
// It goes before the module's own main.tf, so that the largest file is parsed again.
const edited = (text) => `resource "aws_vpc" "edited" {\n  tags = { Save = "${text}" }\n}\n\n`;

const percentile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.ceil(numbers.length * share) - 1];

function filesOf(folder) {
  const names = fs.readdirSync(folder).filter((name) => /\.tf(vars)?$/.test(name));
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]));
}

class Watch {
  #output = "";
  #heard = () => {};

  constructor([program, ...args], options) {
    this.child = spawn(program, [...args, "plan", "-watch"], { ...options, detached: true });
    onCleanUp(() => this.child.kill("SIGKILL"));
    this.tree = new ProcessTree(this.child.pid);
    this.child.stderr.pipe(process.stderr);
    this.child.stdout.setEncoding("utf8").on("data", (text) => this.#heard((this.#output += text)));
  }

  /** Waits for the next plan, which must show `text`, and gives its summary. */
  async plan(text) {
    const output = await new Promise((resolve) => {
      this.#heard = (all) => all.endsWith("Watching for changes.\n") && resolve(all);
    });
    this.#output = "";
    if (!output.includes(text)) throw new Error(`A plan lacks ${text}:\n${output}`);
    return /^Plan: .*/m.exec(output)[0];
  }

  cpuMs() {
    this.tree.sample();
    return this.tree.usage().cpu * 1000;
  }

  megabytes() {
    return Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${this.child.pid}/status`, "utf8"))[1]) / 1024;
  }
}

/** The time from each save to its plan, and the CPU time of a save, with the plugin's. */
async function timeSaves(watch, count, save) {
  const [times, cpuBefore] = [[], watch.cpuMs()];
  for (const index of range(count)) {
    // A save may come at any moment between two looks at the files.
    await sleep((index * 7) % 50);
    const began = performance.now();
    await save(index);
    times.push(performance.now() - began);
  }
  return { median: percentile(times, 0.5), p95: percentile(times, 0.95), cpu: (watch.cpuMs() - cpuBefore) / count };
}

async function timeFresh(command, options) {
  const times = [];
  for (const _ of range(FRESH_RUNS)) {
    const began = performance.now();
    await run([...command, "plan"], options);
    times.push(performance.now() - began);
  }
  return percentile(times, 0.5);
}

await main(USAGE, OPTIONS, async (options) => {
  const [timed, saves] = ["timed", "saves"].map((name) => positiveInteger(name, options[name]));
  const files = options.module ? filesOf(options.module) : generatedModule();
  const folder = new Folder({ ...files, "provider.tf": PROVIDER, "main.tf": edited("first") + files["main.tf"] });
  const env = { ...plainEnv(), HOME: new Folder().dir, TF_CLI_CONFIG_FILE: process.env.TF_CLI_CONFIG_FILE };
  const place = { cwd: folder.dir, env };
  await run([...options.engine, "init"], place);
  const fresh = await timeFresh(options.engine, place);

  const watch = new Watch(options.engine, place);
  const summary = await watch.plan('"first"');
  const save = (name, content, text) => (folder.write({ [name]: content }), watch.plan(`"${text}"`));
  const saveOne = (text) => save("main.tf", edited(text) + files["main.tf"], text);
  const saveAll = (text) => save("all.auto.tfvars", `tags = { All = "${text}" }\n`, text);
  const one = await timeSaves(watch, timed, (index) => saveOne(`timed-${index}`));
  const all = await timeSaves(watch, timed, (index) => saveAll(`timed-${index}`));
  const samples = [];
  for (const index of range(saves)) {
    await (index % 20 === 0 ? saveAll : saveOne)(`save-${index}`);
    samples.push(watch.megabytes());
    watch.tree.sample();
  }
  watch.child.stderr.unpipe().resume();
  watch.child.kill("SIGINT");
  await once(watch.child, "close");
  const survivors = watch.tree.survivors().filter(({ provider }) => provider).length;

  folder.write({ ".terraform.lock.hcl": null });
  await run(["tofu", "init"], place);
  const tofu = await timeFresh(["tofu"], place);

  const fifth = (index) => Math.max(...samples.slice((index * saves) / 5, ((index + 1) * saves) / 5));
  const figures = [
    ["tofu plan, ms", tofu],
    ["terrane plan, ms", fresh],
    ["a save that changes one object, ms (median)", one.median, TARGET_MS],
    ["  p95", one.p95, TARGET_MS],
    ["  CPU time, with the plugin's", one.cpu],
    ["a save that changes every object's tags, ms (median)", all.median],
    ["  p95", all.p95],
    ["  CPU time, with the plugin's", all.cpu],
    ["peak memory, MB", Math.max(...samples)],
    ["  with the plugin's", watch.tree.peakMb],
    [`growth over ${saves} saves, MB`, fifth(4) - fifth(1), NOISE_MB],
    ["plugins left running", survivors, 0],
  ];
  const missed = figures.filter(([, figure, target]) => figure > target).map(([name]) => name.trim());
  const rows = figures.map(([name, figure, target = ""]) => [name, figure.toFixed(0), target]);
  const verdict = missed.length > 0 ? `watch: FAIL; over its target: ${missed.join("; ")}` : "watch: PASS";
  const text = `${summary}\n${table([["", "measured", "target"], ...rows])}\n${verdict}`;
  console.log(options.json ? JSON.stringify({ plan: summary, figures, summary: verdict }) : text);
  return missed.length > 0 ? 1 : 0;
});
