// examples/google, with the real google provider against fake-gcp.
import path from "node:path";
import { expect, test } from "vitest";
import { startFakeGcp } from "../rig/fake-gcp/server.mjs";
import { filesIn } from "../rig/folder.mjs";
import { project, ROOT } from "../rig/project.ts";

test("two environments share their modules and nothing else", async () => {
  const gcp = await startFakeGcp();
  const sources = Object.entries(filesIn(path.join(ROOT, "examples/google"))).filter(([name]) => name.endsWith(".tf"));
  const p = project(Object.fromEntries(sources), { ...gcp.env, TF_VAR_project: "acme" });
  const [dev, prod] = ["dev", "prod"].map((name) => p.terrane.in(p.at(`envs/${name}`)));
  const namesOf = (kind) => [...gcp.cloud[kind].keys()].map((name) => path.posix.basename(name)).sort();
  await p.terrane.ok("fmt -check -recursive");
  await Promise.all([dev, prod].map((tool) => tool.ok("init").then(() => tool.apply())));
  expect(["networks", "subnetworks", "buckets", "services"].map(namesOf)).toEqual([
    ["dev", "prod"],
    ["dev-services", "prod-services"],
    ["acme-dev-uploads", "acme-prod-uploads"],
    ["dev-web", "prod-web", "prod-worker"],
  ]);
  expect(await dev.json("output -json urls")).toEqual({ web: expect.stringMatching(/^https:\/\/dev-web-/) });

  // The peer needs the provider under the host name that a new state of ours has.
  const peer = p.tofu.in(p.at("envs/prod"));
  await peer.ok("init");
  await peer.planIsEmpty();

  const { actions } = await dev.plan("-var image=example/web:2");
  expect(actions).toEqual({ 'module.environment.module.service["web"].google_cloud_run_v2_service.this': "update" });
  await dev.ok("destroy -auto-approve");
  expect(["networks", "buckets", "services"].map(namesOf)).toEqual([
    ["prod"],
    ["acme-prod-uploads"],
    ["prod-web", "prod-worker"],
  ]);
});
