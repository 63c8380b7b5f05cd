// The commands a workload is made of, each with the proof that it did the whole job.
// A step is { name, args, exit?, before?, check? }. `check` throws when the work is wrong or missing,
// and returns a value that has to be the same for every engine.
import { isDeepStrictEqual } from "node:util";
import { range } from "../arithmetic.mjs";

export function expect(what, actual, wanted) {
  if (isDeepStrictEqual(actual, wanted)) return;
  const show = (value) => String(JSON.stringify(value)).slice(0, 200);
  throw new Error(`${what}: got ${show(actual)}, wanted ${show(wanted)}`);
}

function readState(sandbox) {
  const { resources = [], outputs = {} } = JSON.parse(sandbox.read("terraform.tfstate") ?? "{}");
  const instances = resources.flatMap(({ module = "", type, name, instances }) =>
    instances.map(({ index_key: key = null, dependencies = [], attributes }) =>
      JSON.stringify([module, type, name, key, dependencies.length, attributes.output ?? attributes.content_sha256]),
    ),
  );
  return { instances: instances.sort(), result: outputs.result?.value };
}

export const init = { name: "init", args: ["init"] };
export const validate = { name: "validate", args: ["validate"] };
export const untimed = (step) => ({ ...step, timed: false });

export const lines = (n, line) => range(n).map(line).join("\n");
export const project = (main, steps, more = {}) => ({
  files: { "main.tf": `${main}\n`, ...more },
  steps: [untimed(init), ...steps],
});

/** A validate that has to find a mistake only the provider can see; it is a check, and is not timed. */
export function rejects(block, complaint) {
  return {
    name: "validate a mistake",
    timed: false,
    args: ["validate"],
    exit: 1,
    before: (sandbox) => sandbox.write({ "mistake.tf": block }),
    check: (_, { stdout, stderr }) => expect(`mention of ${complaint}`, (stdout + stderr).includes(complaint), true),
  };
}

/** `actions` counts the planned changes by kind, such as { create: 3 }; `result` is the output of that name. */
export function plan(name, actions, { result, before } = {}) {
  return {
    name,
    before,
    args: ["plan", "-out=saved.plan", "-detailed-exitcode"],
    exit: Object.keys(actions).length > 0 || result !== undefined ? 2 : 0,
    async check(sandbox, { stdout }) {
      const saved = JSON.parse(await sandbox.ask("show", "-json", "saved.plan"));
      const all = saved.resource_changes ?? [];
      const changes = all.filter(({ change }) => change.actions[0] !== "no-op");
      const counts = {};
      for (const { change } of changes) counts[change.actions] = (counts[change.actions] ?? 0) + 1;
      expect("planned actions", counts, actions);
      const words = new Set(stdout.split(/\s+/));
      expect("changes left out of the printed plan", changes.filter(({ address }) => !words.has(address)).length, 0);
      if (result !== undefined) expect("planned output", saved.output_changes?.result?.after, result);
      return all.map(({ address, change }) => `${address} ${change.actions}`).sort();
    },
  };
}

/** Afterwards the state has to hold `resources` instances, and the folder out/ has to hold `files` files. */
export function apply(resources, { files = 0, result } = {}) {
  return {
    name: "apply",
    args: ["apply", "-auto-approve"],
    check(sandbox) {
      const state = readState(sandbox);
      expect("instances in the state", state.instances.length, resources);
      expect("files on disk", sandbox.list("out").length, files);
      expect("output in the state", state.result, result);
      return state.instances;
    },
  };
}

export const destroy = { ...apply(0), name: "destroy", args: ["destroy", "-auto-approve"] };
