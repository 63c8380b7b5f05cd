import { expect, test } from "vitest";
import { closest } from "./suggest.ts";

test.each([
  ["regoin", ["zone", "region"], "region"],
  ["REGION", ["regions", "region"], "region"],
  ["rgeoin", ["region"], "region"],
  ["regi", ["region"], undefined],
  ["zne", ["zone"], "zone"],
  ["regional", ["region"], "region"],
  ["regionals", ["region"], undefined],
  ["xregionx", ["region"], "region"],
  ["subnets", ["subway", "subnet_s", "subnet"], "subnet_s"],
  ["", ["a"], "a"],
])("%j among %j is taken for %j", (name, candidates, meant) => {
  expect(closest(name, candidates)).toBe(meant);
});
