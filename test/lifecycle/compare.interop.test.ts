import fc from "fast-check";
import { expect, test } from "vitest";
import { project } from "../rig/project.ts";
import { histories, render } from "./edits.ts";

/** A plan's changes and the state after it, without the ids that are random. */
async function step(folder, tool) {
  await tool.ok("get");
  await tool.ok("plan -out=tfplan");
  const { resource_changes: changes = [] } = await tool.json("show -json tfplan");
  const applied = await tool.start("apply tfplan").done;
  const { resources } = JSON.parse(
    folder.exists("terraform.tfstate") ? folder.read("terraform.tfstate") : '{"resources":[]}',
  );
  const facts = {
    changes: changes.map(({ address, previous_address, action_reason, change }) => [
      address,
      previous_address,
      change.actions,
      action_reason,
    ]),
    state: resources
      .filter(({ instances }) => instances.length > 0)
      .map(({ module, name, instances }) => ({ module, name, instances })),
  };
  return {
    code: applied.code,
    ...JSON.parse(JSON.stringify(facts).replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, "ID")),
  };
}

const samples = fc.sample(histories, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 12) });

test.each(samples.map((history, index) => [index, history]))(
  "random history %i gives tofu's actions and state",
  async (_, history) => {
    const [ours, theirs] = [project(), project()];
    for (const [index, version] of history.entries()) {
      const files = render("terraform_data", version, history[index - 1]);
      for (const folder of [ours, theirs]) folder.write(files);
      const got = await step(ours, ours.terrane);
      expect(got.code).toBe(0);
      const wanted = await step(theirs, theirs.tofu).catch((caught) => caught);
      // tofu finds a false cycle in some reversals. From there on there is nothing to compare with.
      if (index > 0 && /Cycle/.test(wanted.message)) return;
      expect(got).toEqual(wanted);
    }
  },
);
