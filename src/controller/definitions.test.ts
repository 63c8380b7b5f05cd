import { expect, test } from "vitest";
import { blockSchema } from "../values/schema-values.ts";
import { Types } from "../values/types.ts";
import { definitionOf, selectKinds } from "./definitions.ts";
import { kindsOf } from "./kinds.ts";

const kinds = (names, block?) => kindsOf(names.map((name) => ({ provider: "p", name, schema: () => ({ block }) })));

test.each([
  ["p_compute_network", "ComputeNetwork", "computenetworks"],
  ["p_address", "Address", "addresses"],
  ["p_iam_policy", "IamPolicy", "iampolicies"],
  ["p_gateway", "Gateway", "gateways"],
  ["p_settings", "Settings", "settings"],
  ["p_3d_model", "P3dModel", "p3dmodels"],
  ["plain", "Plain", "plains"],
])("%s is the kind %s, or %s", (name, kind, plural) => {
  expect(kinds([name])).toMatchObject([{ group: "p.terrane.internal", kind, plural }]);
});

test("names that clash or are too long become distinct labels, and a kind keeps its own", () => {
  const all = kinds(["p_rule", "p_rule_list", "p_rules", "p_ru_le", `p_${"x".repeat(70)}a`, `p_${"x".repeat(70)}b`]);
  const names = all.flatMap(({ kind, listKind, singular, plural }) => [kind, listKind, ...new Set([singular, plural])]);
  expect(new Set(names).size).toBe(names.length);
  for (const name of names) expect(name).toMatch(/^[a-z][a-z\d]{0,62}$/i);
  expect(all.slice(0, 4).map(({ kind }) => kind)).toEqual(["Rule", "RuleList", "Rules", "RuLe"]);
});

test("a pattern selects types, and one that selects none is refused", () => {
  const all = kinds(["p_disk", "p_disk_image", "p_network"]);
  expect(selectKinds(all, ["p_disk*", "p_disk"]).map(({ kind }) => kind)).toEqual(["Disk", "DiskImage"]);
  expect(() => selectKinds(all, ["p_netwrk"])).toThrow(/p_network/);
  expect(() => selectKinds(all, ["p_dis."])).toThrow(/Unknown resource type/);
});

test("a schema too large to store is described as deep as fits", () => {
  const attributes = { text: { type: Types.string, required: true, description: "x".repeat(1000) } };
  let block = blockSchema(attributes);
  for (let depth = 0; depth < 11; depth++)
    block = blockSchema(attributes, { and: { nesting: "list", block }, or: { nesting: "list", block } });
  const text = JSON.stringify(definitionOf(kinds(["p_rule"], block)[0]));
  expect(text.length).toBeGreaterThan(400_000);
  expect(text.length).toBeLessThan(1_100_000);
  expect(text).toContain('"items":{"type":"object","x-kubernetes-preserve-unknown-fields":true}');
  expect(text).not.toContain('"required":["text"]');
});
