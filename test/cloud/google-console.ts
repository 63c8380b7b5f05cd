// The cloud of fixtures/google, as its team would see it in the console. `name` is that of an environment.
import assert from "node:assert/strict";
import { startFakeGcp } from "../rig/fake-gcp/server.mjs";

export const gcp = await startFakeGcp({ buckets: ["acme-tfstate"] });
export const { cloud } = gcp;

export const exists = (value, what) => value ?? assert.fail(`${what} does not exist`);
export const serviceName = (name) => `projects/acme-${name}/locations/europe-west1/services/orders`;

export const service = (name) => exists(cloud.services.get(serviceName(name)), serviceName(name));
export const minInstances = (name) => service(name).template.scaling.minInstanceCount;
export const image = (name) => service(name).template.containers[0].image;
export const passwords = (name) =>
  exists(cloud.secrets.get(`projects/acme-${name}/secrets/db-password`), "the secret").versions.map(
    (v) => `${v.meta.state} ${v.data}`,
  );
export const generations = (name) => cloud.objects.get("acme-tfstate").filter((o) => o.meta.name === name);
const object = (name) => generations(name).find((o) => !o.meta.timeDeleted);
export const state = (name) => JSON.parse(exists(object(`${name}/default.tfstate`), `${name}/default.tfstate`).data);
export const addresses = (name) =>
  state(name)
    .resources.filter((r) => r.mode === "managed" && r.instances.length)
    .map((r) => [r.module, r.type, r.name].filter(Boolean).join("."))
    .sort();
export const recordedMinInstances = (name) =>
  state(name).resources.find((r) => r.type === "google_cloud_run_v2_service").instances[0].attributes.template[0]
    .scaling[0].min_instance_count;
export const lock = () => object("dev/default.tflock");

export function scaleInConsole(name, minInstanceCount) {
  const changed = structuredClone(service(name));
  changed.template.scaling.minInstanceCount = minInstanceCount;
  return gcp.api("PATCH", `/run/v2/${serviceName(name)}`, changed);
}

/** Runs `body` and returns the requests that tried to change infrastructure meanwhile (the state bucket aside). */
async function writesDuring(body) {
  const from = gcp.requests.length;
  await body();
  return gcp.requests.slice(from).filter((r) => r.method !== "GET" && !r.path.includes("/acme-tfstate"));
}
export const changesNothing = async (body) => assert.deepEqual(await writesDuring(body), []);
export const inOrder = async (body) =>
  assert.deepEqual(
    (await writesDuring(body)).filter((r) => r.status >= 400),
    [],
  );
