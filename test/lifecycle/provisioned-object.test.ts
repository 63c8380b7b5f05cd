import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { listen } from "../rig/listen.mjs";
import { project } from "../rig/project.ts";
import { answerStateRequest } from "../rig/servers/http-state.mjs";

test("a provisioner starts only once the backend has its object, as tainted", async () => {
  const server = { state: null, lock: null };
  const writes = [];
  const { url } = await listen(async (request) => {
    if (request.method === "POST") {
      await sleep(200);
      const [instance] = JSON.parse(request.body).resources[0]?.instances ?? [];
      if (instance) writes.push([instance.status, p.exists("provisioned")]);
    }
    return answerStateRequest(server, request);
  });
  const p = project({
    "main.tf": `terraform {
  backend "http" { address = "${url}/state" }
}
resource "terraform_data" "a" {
  provisioner "local-exec" { command = "touch provisioned" }
}`,
  });
  await p.terrane.ok("init");
  await p.terrane.apply();
  expect([writes[0], writes.at(-1)]).toEqual([
    ["tainted", false],
    [undefined, true],
  ]);
});
