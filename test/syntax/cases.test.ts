// The recorded cases that are whole files. test/language/ runs the others, and describes the format.
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { diagnosticsOf } from "../../src/diagnostics/diagnostic.ts";
import { positionOf } from "../../src/diagnostics/position.ts";
import { apply } from "../../src/project/apply.ts";
import { format } from "../../src/project/format.ts";
import { validate } from "../../src/project/validate.ts";
import { loadSuites, namedFile, withMarkers } from "../language/case-file.ts";
import { showResult } from "../language/notation.ts";
import { project } from "../rig/project.ts";

const OBSERVERS = {
  fmt(p, name) {
    const { failed } = format(p.library(), { targets: [], recursive: false, write: true });
    return failed ? "error" : `formatted\n${withMarkers(p.read(name))}`;
  },
  async syntax(p) {
    const errors = await validate(p.library()).then(() => [], diagnosticsOf);
    const range = errors[0]?.range;
    if (range) return `invalid at line ${positionOf(range.file, range.start).line}`;
    const { outputs } = (await apply(p.library())).state;
    const lines = [...outputs.keys()].sort().map((name) => `\n${name} = ${showResult(outputs.get(name).value)}`);
    return `valid${lines.join("")}`;
  },
};

for (const suite of loadSuites(fileURLToPath(new URL("../language/cases", import.meta.url)))) {
  const observe = OBSERVERS[suite.kind];
  if (!observe) continue;
  describe(suite.name, () => {
    for (const { source, accepted } of suite.cases) {
      const [name, content] = namedFile(source);
      test(name, async () => {
        expect(accepted).toContain(
          await observe(project({ ...Object.fromEntries(suite.files), [name]: content }), name),
        );
      });
    }
  });
}
