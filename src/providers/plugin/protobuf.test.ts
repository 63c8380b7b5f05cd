import { BinaryWriter } from "@bufbuild/protobuf/wire";
import { expect, test } from "vitest";
import { integer, message, string } from "./protobuf.ts";

const Inner = message({ version: [1, integer] });
const Outer = message({ name: [1, string], version: [2, integer], inner: [3, Inner] });

test.each([
  ["at the top", { name: "first", version: 1.5 }],
  ["in a nested message", { name: "first", inner: { version: 1.5 } }],
])("a field that cannot be encoded %s leaves nothing in the writer's next message", (_, unencodable) => {
  const writer = new BinaryWriter();
  expect(() => Outer.encode(unencodable, writer)).toThrow();
  expect([...Outer.encode({ version: 7 }, writer)]).toEqual([0x10, 7]);
});
