// The controller against a real Kubernetes API server, with the real google provider and fake-gcp.
// The tests build on each other.
import assert from "node:assert/strict";
import { test } from "vitest";
import { startFakeGcp } from "../rig/fake-gcp/server.mjs";
import { until } from "../rig/job.mjs";
import { project } from "../rig/project.ts";
import { startKubernetes } from "../rig/servers/kubernetes.mjs";
import { GOOGLE } from "./configurations.ts";

const object = (kind, name, spec) =>
  JSON.stringify({ apiVersion: "google.terrane.internal/v1", kind, metadata: { name }, spec });
const NETWORK = object("ComputeNetwork", "main", { values: { name: "main-vpc", auto_create_subnetworks: false } });
const SUBNET = object("ComputeSubnetwork", "app", {
  values: { name: "app", ip_cidr_range: "10.0.1.0/24" },
  refs: { network: { kind: "ComputeNetwork", name: "main", attribute: "id" } },
});

const gcp = await startFakeGcp();
const p = project({ "main.tf": GOOGLE }, gcp.env);
let cluster;
let controller;

const kubectl = (args, input) => cluster.kubectl(args, input);
const startController = () => p.terrane.start("controller run -resync=2s", cluster.env);
const ready = (name) =>
  JSON.parse(kubectl(`get ${name} -o json`)).status?.conditions?.some((c) => c.type === "Ready" && c.status === "True");

test("definitions come from the provider's schema, and the cluster rejects a wrong type", async () => {
  cluster = await startKubernetes();
  await p.terrane.ok("init");
  kubectl(
    "apply --server-side -f -",
    (await p.terrane.ok("controller crds google_compute_network google_compute_subnetwork")).stdout,
  );
  kubectl("wait --for=condition=Established crd --all");
  assert.throws(
    () => kubectl("apply -f -", object("ComputeNetwork", "bad", { values: { name: "bad", mtu: "large" } })),
    /mtu/,
  );
});

test("objects made in the wrong order become ready", async () => {
  controller = startController();
  kubectl("apply -f -", SUBNET);
  kubectl("apply -f -", NETWORK);
  await until("the subnet was ready", () => ready("computesubnetwork/app"), controller);
  assert.deepEqual([gcp.cloud.networks.size, gcp.cloud.subnetworks.size], [1, 1]);
});

test("after a kill, what was deleted in the console comes back", async () => {
  controller.kill();
  gcp.cloud.subnetworks.clear();
  controller = startController();
  await until("the subnet came back", () => gcp.cloud.subnetworks.size === 1, controller);
});

test("deleting the objects deletes the resources", async () => {
  kubectl("delete computenetwork/main computesubnetwork/app --wait=false");
  await until(
    "everything was gone",
    () => !gcp.cloud.networks.size && !kubectl("get computenetwork,computesubnetwork -o name"),
    controller,
  );
});
