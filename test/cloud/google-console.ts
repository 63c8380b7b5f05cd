// What the team of fixtures/google would see in its console. `name` is that of an environment.
import assert from "node:assert/strict";

export const exists = (value, what) => value ?? assert.fail(`${what} does not exist`);
export const serviceName = (name) => `projects/acme-${name}/locations/europe-west1/services/orders`;

export function lookInto(gcp) {
  const { cloud } = gcp;
  const service = (name) => exists(cloud.services.get(serviceName(name)), serviceName(name));
  const minInstances = (name) => service(name).template.scaling.minInstanceCount;
  const image = (name) => service(name).template.containers[0].image;
  const passwords = (name) =>
    exists(cloud.secrets.get(`projects/acme-${name}/secrets/db-password`), "the secret").versions.map(
      (v) => `${v.meta.state} ${v.data}`,
    );
  const generations = (name) => cloud.objects.get("acme-tfstate").filter((o) => o.meta.name === name);
  const object = (name) => generations(name).find((o) => !o.meta.timeDeleted);
  const state = (name) => JSON.parse(exists(object(`${name}/default.tfstate`), `${name}/default.tfstate`).data);
  const addresses = (name) =>
    state(name)
      .resources.filter((r) => r.mode === "managed" && r.instances.length)
      .map((r) => [r.module, r.type, r.name].filter(Boolean).join("."))
      .sort();
  const recordedMinInstances = (name) =>
    state(name).resources.find((r) => r.type === "google_cloud_run_v2_service").instances[0].attributes.template[0]
      .scaling[0].min_instance_count;
  const lock = () => object("dev/default.tflock");

  function scaleInConsole(name, minInstanceCount) {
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
  const changesNothing = async (body) => assert.deepEqual(await writesDuring(body), []);
  const inOrder = async (body) =>
    assert.deepEqual(
      (await writesDuring(body)).filter((r) => r.status >= 400),
      [],
    );

  return {
    service,
    minInstances,
    image,
    passwords,
    generations,
    state,
    addresses,
    recordedMinInstances,
    lock,
    scaleInConsole,
    changesNothing,
    inOrder,
  };
}
