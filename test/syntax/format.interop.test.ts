import fc from "fast-check";
import { expect, test } from "vitest";
import { formatSource } from "../../src/syntax/format.ts";
import { parseFile } from "../../src/syntax/parse.ts";
import { project } from "../rig/project.ts";
import { nativeFile } from "./generate.ts";
import { meaningOf } from "./invariants.ts";

function meaning(text) {
  const { body, diagnostics } = parseFile({ name: "main.tf", text });
  return diagnostics.length === 0 ? meaningOf(body) : undefined;
}

test.each(["tofu", "terraform"])(
  "generated files get the bytes of `%s fmt`, unless it changes their meaning",
  async (peer) => {
    const texts = fc.sample(nativeFile, { seed: 1, numRuns: 1500 });
    const p = project(Object.fromEntries(texts.map((text, index) => [`${index}.tf`, text])));
    await p[peer].ok("fmt -list=false");

    const kept = texts
      .map((text, index) => ({ text, theirs: p.read(`${index}.tf`) }))
      .filter(({ text, theirs }) => meaning(theirs) === meaning(text));
    expect(kept.length).toBeGreaterThan(texts.length / 3);
    for (const { text, theirs } of kept) expect(formatSource({ name: "main.tf", text }), text).toBe(theirs);
  },
);
