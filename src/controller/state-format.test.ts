import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decodeKept, encodeKept } from "./state-format.ts";

const fixture = (name) => JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), "utf8"));
const withData = (key, text) => {
  const secret = fixture("secret-1");
  return { ...secret, data: { ...secret.data, [key]: btoa(text) } };
};

test("a Secret of version 1 opens", () => {
  const { state, doubt, importId } = decodeKept("s", fixture("secret-1"));
  expect(state.objects.get("google_storage_bucket.this").attributes.get("url")).toBe("gs://made");
  expect([doubt, importId]).toEqual([undefined, "acme-dev/made"]);
});

test("a Secret of version 1 keeps its interrupted create", () => {
  const { state, doubt } = decodeKept("s", fixture("secret-1-interrupted"));
  expect(state.objects.size).toBe(0);
  expect(doubt).toMatchObject({ cause: "create", token: expect.stringMatching(/^[\da-f]{8}$/) });
});

test.each(["secret-1", "secret-1-interrupted"])("%s is written as it was read", (name) => {
  const secret = fixture(name);
  const kept = decodeKept("s", secret);
  expect(decodeKept("s", { ...secret, data: encodeKept(kept) })).toEqual(kept);
});

test.each([
  [withData("notes.json", '{"version":2,"doubt":[]}'), /format 2.*Upgrade/],
  [withData("notes.json", "{"), /notes.json in the Secret s cannot be read/],
  [withData("state.json.gz", "{}"), /state.json.gz in the Secret s cannot be read/],
  [{ type: "Opaque" }, /not the controller's/],
])("what cannot be understood is refused, not taken for empty (%#)", (secret, message) => {
  expect(() => decodeKept("s", secret)).toThrow(message);
});
