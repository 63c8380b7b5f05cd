// Follows one process and its descendants through /proc (Linux only).
import fs from "node:fs";
import { signal } from "../test/rig/job.mjs";

const TICKS_PER_SECOND = 100;

function readProc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return ""; // The process ended between the listing and the read.
  }
}

function stat(pid) {
  const text = readProc(pid, "stat");
  if (!text) return null;
  const nameEnd = text.lastIndexOf(")");
  const fields = text.slice(nameEnd + 2).split(" ");
  const seconds = (at) => (Number(fields[at]) + Number(fields[at + 1])) / TICKS_PER_SECOND;
  return {
    // The kernel keeps only 15 characters of "terraform-provider-NAME".
    provider: text.slice(0, nameEnd).endsWith("(terraform-provi"),
    zombie: fields[0] === "Z",
    parent: Number(fields[1]),
    session: Number(fields[3]),
    cpu: seconds(11),
    reapedCpu: seconds(13),
    born: fields[19],
  };
}

const residentMb = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readProc(pid, "status"))?.[1] ?? 0) / 1024;
const listPids = () => fs.readdirSync("/proc").map(Number).filter(Boolean);

/** CPU seconds of every child this program has waited for, with the children they waited for. */
export const reapedCpu = () => stat("self").reapedCpu;

export class ProcessTree {
  peakMb = 0;
  #root;
  #members = new Map();
  #strangers = new Set();

  /** `root` must lead its own session, so that descendants are recognised after their parent is gone. */
  constructor(root) {
    this.#root = root;
  }

  sample() {
    const pids = listPids();
    const strangers = new Set();
    let memory = 0;
    for (const pid of pids) {
      const now = this.#strangers.has(pid) ? null : stat(pid);
      if (!now || !this.#belongs(pid, now)) {
        strangers.add(pid);
        continue;
      }
      this.#members.set(pid, now);
      memory += residentMb(pid);
    }
    this.#strangers = strangers;
    this.peakMb = Math.max(this.peakMb, memory);
  }

  /** Call this when the root exits: its number may then be given to a process that is none of ours. */
  rootEnded() {
    this.sample();
    this.#root = null;
  }

  #belongs(pid, now) {
    if (this.#members.has(pid)) return this.#members.get(pid).born === now.born;
    return now.session === this.#root || now.parent === this.#root || this.#isAlive(now.parent);
  }

  #isAlive(pid) {
    const now = this.#members.has(pid) && stat(pid);
    return Boolean(now) && !now.zombie && now.born === this.#members.get(pid).born;
  }

  /** Totals as of the latest sample of each process. */
  usage() {
    const all = [...this.#members.values()];
    const providers = all.filter((member) => member.provider);
    const cpu = (members) => members.reduce((total, member) => total + member.cpu, 0);
    return { cpu: cpu(all), providerCpu: cpu(providers), launches: providers.length };
  }

  survivors() {
    this.sample();
    return [...this.#members].filter(([pid]) => this.#isAlive(pid)).map(([pid, { provider }]) => ({ pid, provider }));
  }

  killSurvivors() {
    for (const { pid } of this.survivors()) signal(pid, "SIGKILL");
  }
}
