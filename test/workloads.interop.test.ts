// The speed benchmark's workloads, small and untimed: each checks that the whole job was done.
import { expect, test } from "vitest";
import { measure } from "../bench/speed/measure.mjs";
import { workloads } from "../bench/speed/workloads.mjs";
import { terraneCommand } from "./rig/project.ts";

const LIMIT_SECONDS = 120;

for (const { name, build } of workloads) {
  test(`workload ${name} is done correctly`, async () => {
    const { status, problem } = await measure(terraneCommand(), build(30), LIMIT_SECONDS);
    expect(status, problem).toBe("ok");
  });
}
