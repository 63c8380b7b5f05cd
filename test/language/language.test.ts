import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadSuites } from "./case-file.ts";
import { observe } from "./observe.ts";

for (const suite of loadSuites(process.env.CASES ?? fileURLToPath(new URL("cases", import.meta.url)))) {
  if (suite.kind === "fmt" || suite.kind === "syntax") continue;
  describe(suite.name, () => {
    let dir;
    beforeAll(() => {
      dir = realpathSync(mkdtempSync(path.join(tmpdir(), "terrane-cases-")));
      for (const [name, content] of suite.files) {
        mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
        writeFileSync(path.join(dir, name), content);
      }
    });
    afterAll(() => rmSync(dir, { recursive: true }));

    for (const testCase of suite.cases) {
      test(`${testCase.line} ${testCase.source.split("\n")[0]}`, () => {
        const [answer, note] = observe(suite, testCase, dir).split("\0");
        if (!testCase.accepted.includes(answer)) expect(answer, note).toBe(testCase.accepted[0]);
      });
    }
  });
}
