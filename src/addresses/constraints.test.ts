import { expect, test } from "vitest";
import { allows, allowsModule, formatConstraints, parseConstraints } from "./constraints.ts";
import { compareVersions, formatVersion, parseVersion } from "./version.ts";

test("versions sort by semantic precedence", () => {
  const sorted = ["0.9.0", "1.0.0-2", "1.0.0-10", "1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-beta", "1.0.0", "1.10.0+x"];
  expect(sorted.toReversed().map(parseVersion).sort(compareVersions).map(formatVersion)).toEqual(sorted);
});

test.each([
  ["~> 1.2", "1.9.0", true],
  ["~> 1.2", "2.0.0", false],
  ["~> 1.2", "1.1.9", false],
  ["~> 1.2.3", "1.2.9", true],
  ["~> 1.2.3", "1.3.0", false],
  ["~> 1", "2.0.0", false],
  ["1.2", "1.2.0", true],
  ["1.2", "1.2.1", false],
  [">= 3.0, != 3.1.0", "3.1.0", false],
  [">= 1.0", "2.0.0-rc1", false],
  [">= 2.0.0-rc1", "2.0.0-rc1", false],
  [">= 1.0, 2.0.0-rc1", "2.0.0-rc1", true],
])("%s allows %s: %s", (text, version, expected) => {
  expect(allows(parseConstraints(text), parseVersion(version))).toBe(expected);
});

test("for a module, ~> with one number has no upper bound", () => {
  expect(allowsModule(parseConstraints("~> 1"), parseVersion("2.0.0"))).toBe(true);
});

// As `tofu providers` prints them.
test.each([
  [">= 1.0, < 2", ">= 1.0.0, < 2.0.0"],
  ["~> 1", "~> 1.0"],
  ["~>1.2.3", "~> 1.2.3"],
  ["= 01.2", "1.2.0"],
  ["1.2.3-beta.1+x", "1.2.3-beta.1+x"],
  [
    "!= 1.0, >=0.1, >= 0.1.0,~> 3.0, ~> 3.0.0, > 3.0, <= 3.0, <3.0",
    ">= 0.1.0, != 1.0.0, > 3.0.0, ~> 3.0.0, ~> 3.0, <= 3.0.0, < 3.0.0",
  ],
])("%s is locked as %s", (text, expected) => expect(formatConstraints(parseConstraints(text))).toBe(expected));

test.each(["", " ", ">= 1.0 < 2", "=> 1", "1.x", "^1.0", ">= 1.0,"])("%j is refused", (text) => {
  expect(() => parseConstraints(text)).toThrow("Invalid version constraint");
});
