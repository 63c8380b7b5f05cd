import assert from "node:assert/strict";
import { test } from "vitest";
import { until } from "../rig/job.mjs";
import { bucket, stateIn } from "./objects.ts";

const outputOf = (name) => ({ kind: "Data", name, attribute: "output" });
const fromSecret = (name) => ({ kind: "Secret", name, key: "k" });
const addSecret = (space, name, k) => space.send("POST", "secrets", { metadata: { name }, stringData: { k } });

export function referenceTests(world) {
  test("an object waits for what it refers to, follows it, and keeps it from being deleted", async () => {
    const space = await world.space();
    const label = () => world.gcp.cloud.buckets.get("follower")?.labels.team;
    await space.add("StorageBucket/a", bucket("follower", {}, { refs: { "labels.team": outputOf("team") } }));
    assert.match(await space.says("Waiting", "StorageBucket/a"), /Data team, which does not exist/);
    await space.add("Data/team", { values: { input: "web" } });
    await until("it had the value", () => label() === "web");
    await space.change("Data/team", { values: { input: "ops" } });
    await until("it followed", () => label() === "ops");

    await space.send("DELETE", "Data/team");
    assert.match(await space.says("InUse", "Data/team"), /StorageBucket a/);
    await space.send("DELETE", "StorageBucket/a");
    await space.isGone("Data/team");
    assert.equal(label(), undefined);
  });

  test("objects that refer to each other can be deleted together", async () => {
    const space = await world.space();
    const idOf = (name) => ({ refs: { input: { kind: "Data", name, attribute: "id" } } });
    await space.add("Data/a", {});
    await space.add("Data/b", idOf("a"));
    await space.is("UpToDate", "Data/b");
    await space.change("Data/a", idOf("b"));
    await space.is("UpToDate", "Data/a");
    await space.send("DELETE", "Data");
    await Promise.all([space.isGone("Data/a"), space.isGone("Data/b")]);
  });

  test("no reference leaves its namespace", async () => {
    const [space, other] = await Promise.all([world.space(), world.space()]);
    await other.add("Data/there", { values: { input: "x" } });
    await addSecret(other, "there", "x");
    await other.is("UpToDate", "Data/there");
    await space.add("Data/a", { refs: { input: { ...outputOf("there"), namespace: other.name } } });
    await space.add("Data/b", { refs: { input: fromSecret("there") } });
    await space.add("Data/c", { refs: { input: fromSecret(`${other.name}/there`) } });
    for (const id of ["Data/a", "Data/b"]) assert.match(await space.says("Waiting", id), /not exist in this namespace/);
    assert.match(await space.says("Failed", "Data/c"), /invalid name/);
  });

  test("sensitive arguments come only from Secrets, and show in no status, event or log", async () => {
    const space = await world.space();
    const hidden = "Hunter2 Hunter2";
    const secret = { kind: "SecretManagerSecret", name: "s", attribute: "id" };
    const stored = () =>
      world.gcp.cloud.secrets.get("projects/acme-dev/secrets/quiet").versions.map((v) => `${v.data}`);
    await assert.rejects(space.add("SecretManagerSecretVersion/v", { values: { secret_data: "x" } }), /from a Secret/);
    await space.add("SecretManagerSecret/s", { values: { secret_id: "quiet", replication: [{ auto: [{}] }] } });
    await space.add("SecretManagerSecretVersion/open", { refs: { secret, secret_data: secret } });
    assert.match(await space.says("Failed", "SecretManagerSecretVersion/open"), /secret_data is sensitive/);

    await addSecret(space, "given", hidden);
    await space.add("SecretManagerSecretVersion/v", { refs: { secret, secret_data: fromSecret("given") } });
    await space.is("UpToDate", "SecretManagerSecretVersion/v");
    await space.add("Password/p", { values: { length: 24, special: false } });
    const secret_data = { kind: "Password", name: "p", attribute: "result" };
    await space.add("SecretManagerSecretVersion/w", { refs: { secret, secret_data } });
    await space.is("UpToDate", "SecretManagerSecretVersion/w");
    const [first, password] = stored();
    assert.equal(first, hidden);
    assert(stateIn(await space.get("secrets/terrane.random.password.p")).includes(`"result":"${password}"`));

    // The provider copies one into `output`, and quotes the other in its error.
    await space.add("Data/copy", { refs: { input: fromSecret("given") } });
    await space.add("StorageBucket/quoted", { values: { location: "EU" }, refs: { name: fromSecret("given") } });
    await space.is("UpToDate", "Data/copy");
    assert.match(await space.says("Failed", "StorageBucket/quoted"), /\(sensitive value\)/);
    const ids = ["SecretManagerSecretVersion", "Password", "Data", "StorageBucket", "events"];
    const shown = JSON.stringify(await Promise.all(ids.map((id) => space.get(id)))) + world.controller.result.output;
    for (const text of [hidden, password]) assert(!shown.includes(text));
    await space.send("DELETE", "StorageBucket/quoted");
  });
}
