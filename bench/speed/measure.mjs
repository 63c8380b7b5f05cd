// Takes one engine through one workload.
import { createHash } from "node:crypto";
import { sum } from "../arithmetic.mjs";
import { Sandbox, describeFailure } from "../sandbox.mjs";
import { startMetadataService } from "./metadata.mjs";

const digest = (value) =>
  createHash("sha256")
    .update(JSON.stringify(value ?? null))
    .digest("hex")
    .slice(0, 12);

function total(steps) {
  const add = (field) => sum(steps.map((step) => step[field]));
  const peakMb = Math.max(0, ...steps.map((step) => step.peakMb));
  return { wall: add("wall"), cpu: add("cpu"), providerCpu: add("providerCpu"), launches: add("launches"), peakMb };
}

/**
 * Resolves to { status, problem?, steps, total }. The status is "ok", "limit" or "failed".
 * After a limit, the total holds the time spent until then, which is a lower bound.
 */
export async function measure(command, { files, steps }, limitSeconds, env) {
  const metadata = await startMetadataService();
  const sandbox = new Sandbox(command, files, limitSeconds, { ...metadata.env, ...env });
  const measured = [];
  const outcome = (status, problem) => ({ status, problem, steps: measured, total: total(measured) });
  try {
    for (const { name, args, exit = 0, timed = true, before, check } of steps) {
      before?.(sandbox);
      const result = await sandbox.run(...args);
      const step = { name, ...result.cost, exceeded: result.exceeded };
      if (timed) measured.push(step);
      if (result.code !== exit)
        return outcome(result.exceeded ? "limit" : "failed", `${name} ${describeFailure(result, exit)}`);
      try {
        step.proof = digest(await check?.(sandbox, result));
      } catch (error) {
        return outcome("failed", `${name}: ${error.message}`);
      }
    }
    return outcome("ok");
  } finally {
    sandbox.close();
    metadata.close();
  }
}

/** The run with the middle wall time, unless one of the runs went wrong. */
export function typical(runs) {
  const byWall = runs.toSorted((a, b) => a.total.wall - b.total.wall);
  return runs.find((run) => run.status !== "ok") ?? byWall[runs.length >> 1];
}

/** Fails `run` if a step of it planned or stored something other than the same step of `reference`. */
export function compare(run, reference, referenceName) {
  const differs = run.steps.find(
    ({ proof }, i) => proof && reference.steps[i]?.proof && proof !== reference.steps[i].proof,
  );
  return differs ? { ...run, status: "failed", problem: `${differs.name}: result differs from ${referenceName}` } : run;
}
