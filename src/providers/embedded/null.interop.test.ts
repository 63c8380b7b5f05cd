import { expect, test } from "vitest";
import { twinsOf } from "../../../test/providers/twins.ts";

const twins = twinsOf("null");
const { resource, same } = twins;

resource("null_resource", {
  configs: [{}, ...[{}, { a: "1" }, { a: null }, { a: "?" }].map((triggers) => ({ triggers })), { id: "x" }],
  random: { id: /^\d{1,19}$/ },
  imports: ["1"],
});

test("wholly unknown triggers replace it, also where the plugin plans an update that it cannot apply", async () => {
  const prior = { id: "1", triggers: { a: "1" } };
  await same("from some", (it) => it.plan("null_resource", prior, { triggers: "?" }));
  expect((await twins.ours.plan("null_resource", { id: "1" }, { triggers: "?" })).replace).toEqual(["triggers"]);
});

test.each([{}, { inputs: { a: "1", b: null } }, { has_computed_default: "" }, { has_computed_default: "x" }])(
  "null_data_source reads %j alike",
  async (config) => {
    await same("validate", (it) => it.validate("data", "null_data_source", config));
    await same("read", (it) => it.data("null_data_source", config), { random: /^\d{1,19}$/ });
  },
);
