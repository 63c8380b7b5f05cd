import { expect, test } from "vitest";
import { Key } from "./key.ts";

test("what is sealed opens only with the same key, under the same label", () => {
  const key = new Key("one");
  const sealed = key.seal(Buffer.from("hunter2"), "a");
  expect(String(key.open(sealed, "a"))).toBe("hunter2");
  expect(sealed.includes("hunter2")).toBe(false);
  expect(() => key.open(sealed, "b")).toThrow(/does not open b/);
  expect(() => new Key("two").open(sealed, "a")).toThrow(/does not open a/);
});
