import fc from "fast-check";
import { expect, test } from "vitest";
import { openProject } from "../../src/library/index.ts";
import { project } from "../rig/project.ts";
import { histories, render } from "./edits.ts";
import { World } from "./world.ts";

function open(files) {
  const world = new World();
  const folder = project(files);
  return { world, folder, terrane: openProject({ dir: folder.dir, env: folder.env, providers: world.providers }) };
}

async function applyAndCheck({ world, terrane }, options) {
  const plan = await terrane.plan(options);
  const changeOf = (id) => plan.changes.find(({ before }) => before?.id === id);
  const failure = await terrane.apply({ plan }).then(
    () => undefined,
    (caught) => caught,
  );
  expect(failure?.diagnostics?.filter(({ summary }) => summary !== "Injected failure") ?? failure ?? []).toEqual([]);

  const stored = (await terrane.state()).objects.map(({ attributes }) => attributes.id);
  expect(stored.toSorted()).toEqual([...world.objects.keys()].toSorted());
  // Without create_before_destroy, an object does go before the update that lets go of it. That is all that may be in use.
  for (const [id, users] of world.pulledAway.splice(0)) {
    expect(changeOf(id).action).not.toBe("create-then-delete");
    expect(users.map((user) => changeOf(user)?.action)).toEqual(users.map(() => "update"));
  }
}

test("any history of edits and failures ends with the state, the world and the code in agreement", async () => {
  const property = fc.asyncProperty(histories, async (history) => {
    const opened = open({});
    const { world, folder, terrane } = opened;
    for (const [step, version] of history.entries()) {
      folder.write(render("toy_thing", version, history[step - 1]));
      world.failing = new Set(version.failing.map((index) => `node${index}`));
      await applyAndCheck(opened);
      world.failing.clear();
      await applyAndCheck(opened);
      expect((await terrane.plan()).changes).toEqual([]);
    }
    await applyAndCheck(opened, { mode: "destroy" });
    expect(world.objects.size).toBe(0);
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 30),
    endOnFailure: !process.env.SHRINK,
  });
});

const hosted = ({ version = 1, note = "", release = "app", createFirst = false }) => `
  resource "toy_thing" "cluster" {
    input            = ["cluster", "${note}"]
    triggers_replace = ["${version}"]
    lifecycle { create_before_destroy = ${createFirst} }
  }
  provider "inner" { host = toy_thing.cluster.id }
  ${release && `resource "inner_thing" "release" { name = "${release}" }`}`;

test.each([
  ["updated", { note: "new", release: "next" }, ["update cluster", "delete app on id1", "create next on id1"]],
  ["updated, and its last user is removed", { note: "new", release: "" }, ["update cluster", "delete app on id1"]],
  [
    "replaced",
    { version: 2, release: "next" },
    ["delete cluster", "create cluster", "delete app on id2", "create next on id2"],
  ],
  [
    "replaced by creating first",
    { version: 2, release: "", createFirst: true },
    ["create cluster", "delete app on id2", "delete cluster"],
  ],
  ["destroyed", undefined, ["delete app on id1", "delete cluster"]],
])("a provider is configured from a resource that is %s", async (_, edit, operations) => {
  const { world, folder, terrane } = open({ "main.tf": hosted({}) });
  await terrane.apply();
  expect(world.log.splice(0)).toEqual(["create cluster", "create app on id1"]);
  if (edit) folder.write({ "main.tf": hosted(edit) });
  await (edit ? terrane.apply() : terrane.destroy());
  expect(world.log).toEqual(operations);
});
