import { expect, test } from "vitest";
import { formatSource } from "./format.ts";

test.each([
  ["a heredoc's sequence indents nothing", "a = (<<E\n${f(\n1)\n}\nE\n)\n", "a = (<<E\n${f(\n1)\n}\nE\n)\n"],
  ["a last comment needs no parentheses", 'a = "${b # c\n}"\n', "a = b # c\n\n"],
  ["unless the block is on one line", 'x { a = "${b # c\n}" }\n', "x { a = (b # c\n) }\n"],
  ["an unwrapped expression of several lines still parses", 'a = "${(b)\n+ (c)}"\n', "a = ((b)\n+ (c))\n"],
])("%s", (_, text, expected) => {
  expect(formatSource({ name: "main.tf", text })).toBe(expected);
});
