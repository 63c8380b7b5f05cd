import { expect, test } from "vitest";
import { run } from "../../test/expressions/run.ts";
import { showResult } from "../../test/language/notation.ts";
import { markedPaths, markPaths, unmarkDeep } from "./marks.ts";
import { formatPath } from "./path.ts";
import { EPHEMERAL, SENSITIVE } from "./value.ts";

const VALUE = run("{ a = [1, sensitive(2)], b = tomap({ k = sensitive(3) }), c = toset([sensitive(4)]), d = 5 }");

test("a container knows the marks inside it, and a set takes those of its elements", () => {
  expect([VALUE.marks, VALUE.deepMarks]).toEqual([0, SENSITIVE]);
  expect(markedPaths(VALUE, SENSITIVE).map(formatPath)).toEqual([".a[1]", '.b["k"]', ".c"]);
  expect(markedPaths(VALUE, EPHEMERAL)).toEqual([]);
});

test("marks that were taken off can be put back by their paths", () => {
  const plain = unmarkDeep(VALUE);
  expect(showResult(plain)).not.toContain("sensitive");
  expect(showResult(markPaths(plain, markedPaths(VALUE, SENSITIVE), SENSITIVE))).toBe(showResult(VALUE));
});

test("a path that leads nowhere marks nothing", () => {
  expect(markPaths(unmarkDeep(VALUE), [["gone"], ["d", "deeper"]], SENSITIVE).deepMarks).toBe(0);
});
