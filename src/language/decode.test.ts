import { expect, test } from "vitest";
import { diagnosticsOf } from "../diagnostics/diagnostic.ts";
import { parseFile } from "../syntax/parse.ts";
import { Values } from "../values/construct.ts";
import { stringifyJson } from "../values/json.ts";
import { valueToJson } from "../values/json-codec.ts";
import { Types } from "../values/types.ts";
import { SENSITIVE } from "../values/value.ts";
import { decodeBody } from "./decode.ts";
import { valueScope } from "./value-scope.ts";

const block = (attributes, blocks = {}) => ({
  attributes: new Map(Object.entries(attributes)),
  blocks: new Map(Object.entries(blocks)),
});
const RULE = block({ port: { type: Types.number, required: true } });
const SCHEMA = block(
  { ingress: { type: Types.set(Types.object(new Map([["port", Types.number]]))), optional: true } },
  { rule: { nesting: "list", block: RULE, maxItems: 2 }, timeouts: { nesting: "single", block: block({}) } },
);

function decode(text, name = "main.tf") {
  const scope = valueScope(new Map([["later", Values.dynamicUnknown]]), { dir: "." });
  return decodeBody(parseFile({ name, text }).body, SCHEMA, scope);
}

const json = (value) => JSON.parse(stringifyJson(valueToJson(value)));
const dynamic = (forEach) => `dynamic "rule" {\n  for_each = ${forEach}\n  content { port = rule.value }\n}\n`;

test.each([
  ["", { ingress: null, rule: [], timeouts: null }],
  [`rule { port = "1" }\n${dynamic("[2]")}`, { rule: [{ port: 1 }, { port: 2 }] }],
  ["ingress = [{ port = 1 }]", { ingress: [{ port: 1 }] }],
  // The legacy SDK's `timeouts` block is no sign of a provider that forbids this.
  ["ingress { port = 1 }", { ingress: [{ port: 1 }] }],
])("%j decodes to %j", (text, expected) => {
  expect(json(decode(text))).toMatchObject(expected);
});

test("the JSON syntax has the same blocks", () => {
  expect(json(decode('{"rule": [{"port": "${1 + 1}"}]}', "main.tf.json")).rule).toEqual([{ port: 2 }]);
});

test("dynamic blocks are unknown or sensitive if their collection is", () => {
  expect(decode(dynamic("later")).entries.get("rule").kind).toBe("unknown");
  expect(decode(dynamic("sensitive([1])")).entries.get("rule").deepMarks).toBe(SENSITIVE);
});

test.each([
  ["rule {}", "Missing required argument"],
  ["rule { prot = 1 }", "Unsupported argument"],
  ['rule { port = "http" }', "Incorrect attribute value type"],
  [dynamic("[1, 2, 3]"), "Too many rule blocks"],
  [dynamic('["a", "b"]'), "Incorrect attribute value type"],
])("%j is one error: %s", async (text, summary) => {
  const errors = await Promise.resolve(text).then(decode).catch(diagnosticsOf);
  expect(errors.map((error) => error.summary)).toEqual([summary]);
});
