import { expect, test } from "vitest";
import { stateOf, storedObject } from "../../test/state/sites.ts";
import { parseTarget } from "../addresses/parse.ts";
import { withObjects } from "./edits.ts";
import { relocate, withMoved, withoutMoved } from "./move.ts";

const STATE = stateOf("t.one", "t.list[0]", "t.list[1]", "module.m.t.a", "module.m.module.n.t.b", "module.c[0].t.a");

function move(from, to, state = STATE) {
  const relocation = relocate(state, parseTarget(from), state, parseTarget(to));
  return withMoved(withoutMoved(state, relocation), relocation);
}

test.each([
  ["t.one", "t.new", ["t.new"]],
  ["t.one", "t.list[5]", ["t.list[5]"]],
  ["t.list", "module.x.t.new", ["module.x.t.new[0]", "module.x.t.new[1]"]],
  ["t.list[0]", "t.new", ["t.new"]],
  ["t.list[0]", 't.list["a"]', ['t.list["a"]']],
  ["module.m", "module.c[1]", ["module.c[1].t.a", "module.c[1].module.n.t.b"]],
])("%s moves to %s", (from, to, added) => {
  const keys = [...move(from, to).objects.keys()];
  expect(keys.filter((key) => !STATE.objects.has(key))).toEqual(added);
  expect(keys).toHaveLength(STATE.objects.size);
});

test.each([
  ["t.absent", "t.new", /nothing at t.absent/],
  ["module.c", "module.new", /name one, as in module.c\[0\]/],
  ["t.one", "t.list[0]", /is there already/],
  ["t.list", "t.one", /is there already/],
  ["module.m", "module.c[0]", /is there already/],
  ["t.list", "t.new[0]", /instances with keys/],
  ["t.one", "other.one", /the type/],
  ["t.one", "data.t.one", /the mode/],
  ["t.one", "module.m", /a resource to a resource/],
])("%s does not move to %s", (from, to, reason) => {
  expect(() => move(from, to)).toThrow(reason);
});

test("a module moves into a child of its own", () => {
  expect([...move("module.m", "module.m.module.x", stateOf("module.m.t.a")).objects.keys()]).toEqual([
    "module.m.module.x.t.a",
  ]);
});

test("deposed objects move with their instance, and dependents forget the old address", () => {
  const one = storedObject("t.one");
  const state = withObjects(STATE, [
    { ...one, address: { ...one.address, deposed: "00000001" } },
    storedObject("t.user", {}, { dependencies: ["t.one"] }),
    storedObject("t.other", {}, { dependencies: ["t.list"] }),
  ]);
  const { objects } = move("t.one", "t.new", state);
  expect(objects.has("t.new (deposed object 00000001)")).toBe(true);
  expect(["t.user", "t.other"].map((key) => objects.get(key).dependencies)).toEqual([[], ["t.list"]]);
});
