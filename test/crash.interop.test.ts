// A few trials of the crash benchmark: whatever was reported as made is remembered, and the next apply finishes.
import { describe, expect, test } from "vitest";
import { FAILURES, moments, SCENARIOS } from "../bench/crash/scenarios.mjs";
import { trial } from "../bench/crash/trial.mjs";
import { terraneCommand } from "./rig/project.ts";

const PAUSE_MS = 100;
const NOTHING_WRONG = Object.fromEntries([...FAILURES, "orphans"].map((count) => [count, 0]));

describe.each(SCENARIOS.map((scenario) => [scenario.name, scenario]))("%s", (_, scenario) => {
  test.each(moments(scenario, "4", 2))("struck after $objects objects", async (moment) => {
    expect(await trial(terraneCommand(), scenario, moment, PAUSE_MS)).toMatchObject(NOTHING_WRONG);
  });
});
