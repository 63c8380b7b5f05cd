// How an apply is struck, and when.
import { createHash } from "node:crypto";
import { signal } from "../../test/rig/job.mjs";
import { NEW_OBJECTS } from "./estate.mjs";

// As when a container is stopped: a process that has left the group dies too.
function killAll({ pid, tree }) {
  signal(-pid, "SIGKILL");
  tree.killSurvivors();
}

// Scenarios that are `repeated` run --trials times; the others run once.
export const SCENARIOS = [
  { name: "kill-local", backend: "local", repeated: true, strike: killAll },
  { name: "kill-http", backend: "http", repeated: true, strike: killAll },
  { name: "kill-pid", backend: "local", strike: ({ pid }) => signal(pid, "SIGKILL") },
  { name: "sigint", backend: "http", strike: ({ pid }) => signal(-pid, "SIGINT") },
  { name: "sigterm", backend: "http", strike: ({ pid }) => signal(pid, "SIGTERM") },
  { name: "refuse", backend: "http", strike: (_, server) => (server.refusing = true) },
];

/** The counts that must be zero. */
export const FAILURES = ["lostPrinted", "unreadable", "stuck"];

/** When each trial strikes. Objects are counted, not seconds, so fast and slow engines are struck at the same point. */
export function moments(scenario, seed, trials) {
  if (!scenario.repeated) return [{ objects: NEW_OBJECTS / 2, delayMs: 0 }];
  return Array.from({ length: trials }, (_, index) => {
    const bytes = createHash("sha256").update(`${seed}/${index}`).digest();
    return { objects: 1 + Math.floor((bytes[0] / 256) * NEW_OBJECTS * 0.8), delayMs: bytes[1] % 20 };
  });
}
