import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { formatSource } from "../../src/syntax/format.ts";
import { parseFile } from "../../src/syntax/parse.ts";
import { nativeFile } from "./generate.ts";
import { meaningOf } from "./invariants.ts";

function meaning(text) {
  const { body, diagnostics } = parseFile({ name: "main.tf", text });
  return diagnostics.length === 0 ? meaningOf(body) : undefined;
}

test.each(["tofu", "terraform"])(
  "generated files get the bytes of `%s fmt`, unless it changes their meaning",
  (peer) => {
    const dir = mkdtempSync(path.join(tmpdir(), "terrane-fmt-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const texts = fc.sample(nativeFile, { seed: 1, numRuns: 1500 });
    texts.forEach((text, index) => writeFileSync(path.join(dir, `${index}.tf`), text));
    execFileSync(peer, ["fmt", "-list=false"], { cwd: dir });

    const kept = texts
      .map((text, index) => ({ text, theirs: readFileSync(path.join(dir, `${index}.tf`), "utf8") }))
      .filter(({ text, theirs }) => meaning(theirs) === meaning(text));
    expect(kept.length).toBeGreaterThan(texts.length / 3);
    for (const { text, theirs } of kept) expect(formatSource({ name: "main.tf", text }), text).toBe(theirs);
  },
);
