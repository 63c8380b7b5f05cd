// These build on each other: each leaves a leader in `world.controller`.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "vitest";
import { signal, until } from "../rig/job.mjs";
import { bucket, stateIn } from "./objects.ts";

const read = (file) => readFileSync(`/proc/${file}`, "utf8");
const googlePlugins = ({ pid }) =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => read(`${pid}/task/${task}/children`).split(" ").filter(Boolean))
    .filter((child) => read(`${child}/cmdline`).includes("provider-google"));

export function failureTests(world) {
  const inCloud = (name) => world.gcp.cloud.buckets.get(name);
  const leads = (controller) => until("it led", () => controller.metric("terrane_leader"), controller);

  /** Holds the creation of buckets up. Resolves, once `count` are under way, to what lets them go on. */
  function holdCreates(count = 1) {
    return new Promise((onHeld) => {
      const held = [];
      const release = () => {
        world.gcp.before = undefined;
        for (const resume of held) resume();
      };
      world.gcp.before = (method, path) =>
        method === "POST" &&
        path.endsWith("/b") &&
        new Promise((resume) => held.push(resume) === count && onHeld(release));
    });
  }

  test("one of two leads, and a leader that is stopped ends its create and hands over", async () => {
    const space = await world.space();
    const [first, second] = [world.controller, await world.start("-resync=1h")];
    await until("it stood by", () => second.result.output.includes("Standing by"), second);
    const holding = holdCreates();
    await space.add("StorageBucket/a", bucket("handed"));
    const release = await holding;
    assert.deepEqual([await first.metric("terrane_leader"), await second.metric("terrane_leader")], [1, 0]);
    assert.equal(await second.metric('terrane_reconciles_total{result="settled"}'), 0);
    assert((await first.metric('terrane_operations_total{operation="create"}')) > 0);

    signal(first.pid, "SIGTERM");
    await until("it was stopping", () => first.result.output.includes("Interrupted"));
    release();
    assert.equal((await first.done).code, 0);
    await leads((world.controller = second));
    await space.is("UpToDate", "StorageBucket/a");
    assert.deepEqual(await space.events("a"), ["Created"]);
  });

  test("a change of a Secret or of another object is followed without a resync", async () => {
    const space = await world.space();
    const has = (text) => async () => stateIn(await space.get("secrets/terrane.terraform.data.b")).includes(text);
    await space.add("Data/b", { refs: { input: { kind: "Data", name: "a", attribute: "output" } } });
    await space.add("Data/a", { refs: { input: { kind: "Secret", name: "s", key: "k" } } });
    await Promise.all([space.is("Waiting", "Data/a"), space.is("Waiting", "Data/b")]);
    await space.send("POST", "secrets", { metadata: { name: "s" }, stringData: { k: "first" } });
    await space.is("UpToDate", "Data/b");
    await space.send("PATCH", "secrets/s", { stringData: { k: "second" } });
    await until("it followed", has("second"));
  });

  test("plugins stay running, and one that dies is started again", async () => {
    const space = await world.space();
    const plugins = googlePlugins(world.controller);
    await space.add("StorageBucket/a", bucket("same-plugin"));
    await space.is("UpToDate", "StorageBucket/a");
    assert.deepEqual(googlePlugins(world.controller), plugins);
    assert.equal(plugins.length, 1);
    signal(Number(plugins[0]), "SIGKILL");
    await space.add("StorageBucket/b", bucket("new-plugin"));
    await space.is("UpToDate", "StorageBucket/b");
  });

  test("a state that another has written meanwhile is not overwritten", async () => {
    const space = await world.space();
    const secret = "secrets/terrane.google.storagebucket.a";
    const holding = holdCreates();
    await space.add("StorageBucket/a", bucket("contended"));
    const release = await holding;
    const { data } = await space.send("PATCH", secret, { stringData: { other: "writer" } });
    release();
    await until("it noticed", () => world.controller.result.output.includes("State changed meanwhile"));
    await space.is("CreateInterrupted", "StorageBucket/a");
    assert.deepEqual((await space.get(secret)).data, data);
  });

  test("after a kill in mid-create nothing is made again until a person has looked", async () => {
    const space = await world.space();
    const holding = holdCreates(2);
    await space.add("StorageBucket/made", bucket("made"));
    await space.add("StorageBucket/unmade", bucket("unmade"));
    const release = await holding;
    world.controller.kill();
    await world.controller.done;
    release();
    await until("both were made", () => inCloud("made") && inCloud("unmade"));
    world.gcp.cloud.buckets.delete("unmade");

    world.controller = await world.start("-resync=1h");
    assert.match(await space.says("CreateInterrupted", "StorageBucket/made"), /Check whether.*spec\.importId/);
    const advice = await space.says("CreateInterrupted", "StorageBucket/unmade");
    assert.equal(inCloud("unmade"), undefined);
    await space.change("StorageBucket/made", { importId: "acme-dev/made" });
    world.cluster.kubectl(advice.split("kubectl ")[1]);
    await Promise.all([space.is("UpToDate", "StorageBucket/made"), space.is("UpToDate", "StorageBucket/unmade")]);
    assert(inCloud("unmade"));
    assert(!(await space.events("made")).includes("Created"));
  });

  test("a restart of the API server loses neither a result nor a watch", async () => {
    const space = await world.space();
    const holding = holdCreates();
    await space.add("StorageBucket/during", bucket("during"));
    const release = await holding;
    await world.cluster.stopServer();
    release();
    await until("it was made", () => inCloud("during"));
    await world.cluster.startServer();
    await space.add("StorageBucket/after", bucket("after"));
    await Promise.all([space.is("UpToDate", "StorageBucket/during"), space.is("UpToDate", "StorageBucket/after")]);
  });

  test("a leader whose lease was taken over stops", async () => {
    const lease = "/apis/coordination.k8s.io/v1/namespaces/terrane-system/leases/terrane-controller";
    await world.cluster.request("PATCH", lease, { spec: { holderIdentity: "another", leaseDurationSeconds: 60 } });
    const { code, stderr } = await world.controller.done;
    assert.equal(code, 1);
    assert.match(stderr, /No longer the leader/);
  });
}
