// Every scenario, on the real providers. With RECORD=1 the peers play it instead, and their results are saved.
import { inject, test } from "vitest";
import { terraneCommand } from "../rig/project.ts";
import { judge, record } from "./runner/play.ts";
import { loadScenarios } from "./runner/scenario.ts";

const env = { TF_CLI_CONFIG_FILE: inject("mirror") };

for (const scenario of loadScenarios()) {
  test.concurrent(`workflow ${scenario.name}`, () =>
    process.env.RECORD ? record(scenario, env) : judge(scenario, terraneCommand(), env));
}
