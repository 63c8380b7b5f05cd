// The timed benchmarks' workloads, small and untimed: each checks that the whole job was done.
import { expect, test } from "vitest";
import { chain, timeApply, wide } from "../bench/remote/cost.mjs";
import { STORES } from "../bench/remote/stores.mjs";
import { measure } from "../bench/speed/measure.mjs";
import { startResident } from "../bench/speed/resident.mjs";
import { validate } from "../bench/speed/steps.mjs";
import { workloads } from "../bench/speed/workloads.mjs";
import { terraneCommand } from "./rig/project.ts";

const LIMIT_SECONDS = 120;

for (const { name, build } of workloads) {
  test(`workload ${name} is done correctly`, async () => {
    const { status, problem } = await measure(terraneCommand(), build(30), LIMIT_SECONDS);
    expect(status, problem).toBe("ok");
  });
}

test("the resident engine does a workload with a plugin, and fails as the command does", async () => {
  const resident = await startResident();
  const { status, problem } = await measure(resident, workloads[0].build(), LIMIT_SECONDS);
  expect(status, problem).toBe("ok");
  const broken = { files: { "main.tf": "locals {" }, steps: [validate] };
  expect((await measure(resident, broken, LIMIT_SECONDS)).problem).toMatch(/exited with 1 instead of 0: Error/);
});

test.each([
  ["wide", wide(12)],
  ["chain", chain(3)],
])("workload %s is done correctly on a slow backend", async (_, workload) => {
  await expect(timeApply(terraneCommand(), STORES[0], { ...workload, latencyMs: 10 })).resolves.toBeGreaterThan(0);
});
