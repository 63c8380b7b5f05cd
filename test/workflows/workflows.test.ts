// The scenarios that need nothing but Node, on the embedded providers.
import { test } from "vitest";
import { listen } from "../rig/listen.mjs";
import { terraneCommand } from "../rig/project.ts";
import { judge } from "./runner/play.ts";
import { loadScenarios } from "./runner/scenario.ts";

const NEEDS_MORE = [
  /^(\w+ )?(reference|tofu|terraform) \w/m, // A peer.
  /^(\w+ )?sh |provisioner|action "/m, // A shell.
  /required_providers|^(\w+ )?(lock$|\w+ providers )|-plugin-dir/m, // Plugins to install.
  /^\s*(resource|data|ephemeral) "(?!terraform_|local_|null_|random_|time_)/m,
  /^\s*source\s*= "[^.]/m, // A remote module.
];

// Should a scenario try a download after all, it gets no further than this proxy.
const proxy = await listen(() => ({ status: 403 }));

for (const scenario of loadScenarios().filter(({ source }) => !NEEDS_MORE.some((need) => need.test(source)))) {
  test.concurrent(`workflow ${scenario.name}`, () => judge(scenario, terraneCommand(), { HTTPS_PROXY: proxy.url }));
}
