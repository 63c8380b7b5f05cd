import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { test } from "vitest";
import { start, until } from "../rig/job.mjs";
import { readyOf } from "./estate.mjs";

export const bucket = (name, values = {}, rest = {}) => ({ values: { name, location: "EU", ...values }, ...rest });
export const stateIn = (secret) => gunzipSync(Buffer.from(secret.data["state.json.gz"], "base64")).toString();

export function objectTests(world) {
  const inCloud = (name) => world.gcp.cloud.buckets.get(name);
  const reads = (name) => world.gcp.requests.filter(({ method, path }) => method === "GET" && path.endsWith(name));
  const resynced = (name, seen = reads(name).length) => until("it was read twice", () => reads(name).length > seen + 1);

  test("an object is created, updated and deleted, and its status and events say so", async () => {
    const space = await world.space();
    await space.add("StorageBucket/a", bucket("life", { versioning: [{ enabled: true }] }));
    const { status } = await space.is("UpToDate", "StorageBucket/a");
    assert.deepEqual([status.conditions[0].status, status.attributes.url], ["True", "gs://life"]);
    assert.equal(inCloud("life").versioning.enabled, true);

    await space.change("StorageBucket/a", { values: { labels: { team: "web" } } });
    assert.equal((await space.is("UpToDate", "StorageBucket/a")).status.observedGeneration, 2);
    assert.equal(inCloud("life").labels.team, "web");

    await space.send("DELETE", "StorageBucket/a");
    await space.isGone("StorageBucket/a");
    assert.equal(inCloud("life"), undefined);
    assert.deepEqual((await space.get("secrets")).items, []);
    assert.deepEqual(await space.events("a"), ["Created", "Deleted", "Updated"]);
  });

  test("a resync repairs drift but for what is ignored, and writes nothing when there is none", async () => {
    const space = await world.space();
    const values = { storage_class: "NEARLINE", versioning: [{ enabled: true }] };
    await space.add("StorageBucket/a", bucket("drift", values, { ignoreChanges: ["versioning[0].enabled"] }));
    await space.is("UpToDate", "StorageBucket/a");
    Object.assign(inCloud("drift"), { storageClass: "COLDLINE", versioning: { enabled: false } });
    await until("the drift was repaired", () => inCloud("drift").storageClass === "NEARLINE");
    await resynced("/drift");
    assert.equal(inCloud("drift").versioning.enabled, false);

    await space.is("UpToDate", "StorageBucket/a");
    const ids = ["StorageBucket/a", "secrets/terrane.google.storagebucket.a"];
    const versions = () => Promise.all(ids.map(async (id) => (await space.get(id)).metadata.resourceVersion));
    await resynced("/drift");
    const before = await versions();
    await resynced("/drift");
    assert.deepEqual(await versions(), before);
  });

  test("a replacement is reported, and made only once it is allowed", async () => {
    const space = await world.space();
    await space.add("StorageBucket/a", bucket("moved"));
    await space.is("UpToDate", "StorageBucket/a");
    await space.change("StorageBucket/a", { values: { location: "US" } });
    assert.match(await space.says("ReplacementNeeded", "StorageBucket/a"), /^location cannot be changed in place/);
    assert.equal(inCloud("moved").location, "EU");
    await space.change("StorageBucket/a", { allowReplace: true });
    await space.is("UpToDate", "StorageBucket/a");
    assert.equal(inCloud("moved").location, "US");
  });

  test("an abandoned resource stays, and is adopted only by an object that fits it", async () => {
    const space = await world.space();
    await space.add("StorageBucket/a", bucket("kept", {}, { deletionPolicy: "abandon" }));
    await space.is("UpToDate", "StorageBucket/a");
    const original = inCloud("kept");
    await space.send("DELETE", "StorageBucket/a");
    await space.isGone("StorageBucket/a");

    await space.add("StorageBucket/b", bucket("kept", { location: "US" }, { importId: "acme-dev/kept" }));
    await space.is("ReplacementNeeded", "StorageBucket/b");
    await space.send("DELETE", "StorageBucket/b");
    await space.isGone("StorageBucket/b");

    await space.add("StorageBucket/c", bucket("kept", {}, { importId: "acme-dev/kept" }));
    await space.is("UpToDate", "StorageBucket/c");
    assert.equal(inCloud("kept"), original);
    assert((await space.events("c")).includes("Imported"));
    world.gcp.cloud.buckets.delete("kept");
    await until("it was created again", () => inCloud("kept"));
  });

  test("a paused object is neither changed nor deleted", async () => {
    const space = await world.space();
    await space.add("StorageBucket/a", bucket("paused"));
    await space.is("UpToDate", "StorageBucket/a");
    await space.change("StorageBucket/a", { paused: true, values: { storage_class: "NEARLINE" } });
    await space.send("DELETE", "StorageBucket/a");
    assert.equal((await space.is("Paused", "StorageBucket/a")).status.attributes.name, "paused");
    assert.equal(inCloud("paused").storageClass, "STANDARD");
    await space.change("StorageBucket/a", { paused: false });
    await space.isGone("StorageBucket/a");
    assert.equal(inCloud("paused"), undefined);
  });

  test("spec.provider chooses an alias, for the delete too", async () => {
    const space = await world.space();
    const spec = { provider: "missing", values: { secret_id: "aliased", replication: [{ auto: [{}] }] } };
    await space.add("SecretManagerSecret/a", spec);
    assert.match(await space.says("Failed", "SecretManagerSecret/a"), /^spec\.provider: .*google\.missing/);
    await space.change("SecretManagerSecret/a", { provider: "other" });
    await space.is("UpToDate", "SecretManagerSecret/a");
    assert(world.gcp.cloud.secrets.has("projects/acme-other/secrets/aliased"));
    await space.send("DELETE", "SecretManagerSecret/a");
    await space.isGone("SecretManagerSecret/a");
    assert(!world.gcp.cloud.secrets.has("projects/acme-other/secrets/aliased"));
  });

  test("values are data, and numbers keep their digits", async () => {
    const space = await world.space();
    const input = '{"big":9007199254740993,"text":"${file(\\"main.tf\\")} %{ if x } $${y}"}';
    await space.add("Data/a", `{"values":{"input":${input}}}`);
    await space.add("Data/b", { refs: { input: { kind: "Data", name: "a", attribute: "output" } } });
    await space.is("UpToDate", "Data/b");
    const { text } = await world.cluster.request("GET", space.path("Data/b"));
    assert(text.includes(`"output":${input}`), text);
  });

  test("a bad object says what is wrong once, and holds up no other", async () => {
    const space = await world.space();
    await space.add("StorageBucket/incomplete", { values: { name: "incomplete" } });
    await world.gcp.api("POST", "/storage/v1/b?project=acme-dev", { name: "taken" });
    await space.add("StorageBucket/taken", bucket("taken"));
    await space.add("StorageBucket/good", bucket("good"));
    assert.match(await space.says("Failed", "StorageBucket/incomplete"), /"location" is required/);
    assert.match(await space.says("Failed", "StorageBucket/taken"), /409/);
    await space.is("UpToDate", "StorageBucket/good");
    await resynced("/good");
    assert.deepEqual(await space.events("incomplete"), ["Failed"]);
    world.gcp.cloud.buckets.delete("taken");
    await space.is("UpToDate", "StorageBucket/taken");
  });

  test("the state outlives a foreground deletion, and that of its namespace, until the resource is gone", async () => {
    const flags = ["--controllers=garbagecollector,namespace", "--leader-elect=false", "--secure-port=0"];
    const collector = start(["kube-controller-manager", `--kubeconfig=${world.cluster.env.KUBECONFIG}`, ...flags]);
    const space = await world.space();
    const secret = "secrets/terrane.google.storagebucket.a";
    await space.add("StorageBucket/a", bucket("owned"));
    await space.add("Data/user", { refs: { input: { kind: "StorageBucket", name: "a", attribute: "url" } } });
    await space.is("UpToDate", "Data/user");
    // A collector that is still starting may meet the deletion before it knows of the Secret. An orphan shows when it is ready.
    const ownerReferences = [{ apiVersion: "v1", kind: "Secret", name: "nobody", uid: "0" }];
    const orphan = { metadata: { name: "orphan", ownerReferences } };
    await space.send("POST", "secrets", orphan);
    await space.isGone("secrets/orphan");
    await space.send("DELETE", "StorageBucket/a?propagationPolicy=Foreground");
    await until(
      "the Secret was collected",
      async () => (await space.get(secret)).metadata.deletionTimestamp,
      collector,
    );
    await space.is("InUse", "StorageBucket/a");
    assert.match(stateIn(await space.get(secret)), /"name":"owned"/);

    await world.cluster.request("DELETE", `/api/v1/namespaces/${space.name}`);
    await space.isGone("StorageBucket/a");
    await space.isGone(secret);
    assert.equal(inCloud("owned"), undefined);
    collector.kill();
  });

  test("a state that was removed by force is not taken to mean that nothing exists", async () => {
    const space = await world.space();
    const secret = "secrets/terrane.random.password.a";
    await space.add("Password/a", { values: { length: 12 } });
    await space.is("UpToDate", "Password/a");
    await space.send("PATCH", secret, { metadata: { finalizers: null } });
    await space.send("DELETE", secret);
    const lost = await space.is("StateLost", "Password/a");
    assert.equal(lost.status.attributes.length, 12);
    assert.deepEqual(await space.events("a"), ["Created", "StateLost"]);
    world.cluster.kubectl(readyOf(lost).message.split("kubectl ")[1]);
    await space.is("UpToDate", "Password/a");

    await space.change("Password/a", { paused: true });
    await space.is("Paused", "Password/a");
    await space.send("PATCH", secret, { metadata: { finalizers: null } });
    await Promise.all([space.send("DELETE", secret), space.send("DELETE", "Password/a")]);
    await space.change("Password/a", { paused: false });
    assert.match(await space.says("StateLost", "Password/a"), /delete it by hand/);
    await space.change("Password/a", { deletionPolicy: "abandon" });
    await space.isGone("Password/a");
  });

  test("a definition that is installed later is served too", async () => {
    const space = await world.space();
    await world.define("random_int*");
    await space.add("Integer/a", { values: { min: 7, max: 7 } });
    assert.equal((await space.is("UpToDate", "Integer/a")).status.attributes.result, 7);
  });
}
