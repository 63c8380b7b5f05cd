import { expect, test } from "vitest";
import { run } from "../../test/expressions/run.ts";
import { Values } from "./construct.ts";
import { ConversionError } from "./conversion-error.ts";
import { identical } from "./equality.ts";
import { stringifyJson } from "./json.ts";
import { decodeMsgpack, encodeMsgpack } from "./msgpack.ts";
import { typeToJson, typeToJsonText } from "./type-json.ts";
import { Types } from "./types.ts";

const hex = (value) => Buffer.from(encodeMsgpack(value, value.type)).toString("hex");

test.each([
  ["tostring(null)", "c0"],
  ["-1", "ff"],
  ["0.5", "cb3fe0000000000000"],
  // No double is exactly a tenth, so it goes as text.
  ["0.1", "a3302e31"],
  ['{ b = [true], a = "é" }', "82a161a2c3a9a16291c3"],
])("%s is %s", (text, bytes) => {
  expect(hex(run(text))).toBe(bytes);
  expect(identical(decodeMsgpack(Buffer.from(bytes, "hex"), run(text).type), run(text))).toBe(true);
});

test.each([
  [Types.string, { notNull: true, prefix: "arn:" }],
  [Types.number, { lower: { value: 1, inclusive: true }, upper: { value: 9, inclusive: false } }],
  [Types.list(Types.bool), { minLength: 1, maxLength: 3 }],
])("an unknown %j keeps its refinements", (type, refinements) => {
  const back = decodeMsgpack(encodeMsgpack(Values.unknown(type, refinements), type), type);
  expect(back).toMatchObject({ kind: "unknown", refinements });
});

test.each(["", "92c3", "ddffffffff", "91a3", "c3"])("the damaged list %j is refused", (bytes) => {
  expect(() => decodeMsgpack(Buffer.from(bytes, "hex"), Types.list(Types.bool))).toThrow(ConversionError);
});

test.each(['"text"', '[1, ["é<"], toset([true])]', '{ "a\\"b" = tomap({ x = 1 }), empty = {} }'])(
  "%s carries its type as JSON where any is allowed",
  (text) => {
    const { type } = run(text);
    expect(typeToJsonText(type)).toBe(stringifyJson(typeToJson(type)));
    expect(identical(decodeMsgpack(encodeMsgpack(run(text), Types.dynamic), Types.dynamic), run(text))).toBe(true);
  },
);
