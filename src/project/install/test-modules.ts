// The modules that test files' run blocks name. They are installed with the configuration's own.
import path from "node:path";
import { asString } from "../../config/blocks/arguments.ts";
import { diskFiles } from "../../config/files.ts";
import type { Range } from "../../diagnostics/source.ts";
import { attempt } from "../../diagnostics/diagnostic.ts";
import { constantValue } from "../../language/constant.ts";
import { readPartOfBody } from "../../syntax/body.ts";
import { parseFile } from "../../syntax/parse.ts";
import type { Body } from "../../syntax/tree.ts";
import type { Project } from "../project.ts";

export interface TestModuleCall {
  /** Joined with dots, its key in modules.json: "test", the file's path without its ending, and the run's name. */
  readonly path: readonly string[];
  readonly source: string;
  readonly version: string | undefined;
  readonly range: Range;
}

const TEST_FILE = /\.(?:tf|tofu)test\.(?:hcl|json)$/;

/** A test file's faults are for `test` and `validate` to report: they must not stop anybody from planning. */
function ignore(): void {}

export function testModuleCalls(project: Project, testDirectory = "tests"): TestModuleCall[] {
  const files = diskFiles(project.dir);
  const names = [...new Set([".", path.posix.normalize(testDirectory)])].flatMap((dir) => {
    const all = files.list(dir) ?? [];
    const isShadowed = (name: string) =>
      name.includes(".tftest.") && all.includes(name.replace(".tftest.", ".tofutest."));
    return all
      .filter((name) => TEST_FILE.test(name) && !name.startsWith(".") && !isShadowed(name))
      .map((name) => path.posix.join(dir, name));
  });
  return names.sort().flatMap((name) =>
    blocksOf(parseFile(files.read(name)).body, "run", 1).flatMap((run) =>
      blocksOf(run.body, "module", 0).flatMap(({ body, header }) => {
        const [source, version] = ["source", "version"].map((argument) => textOf(body, argument));
        const keys = ["test", ...name.replace(TEST_FILE, "").split("/"), ...run.labels];
        return source === undefined ? [] : { path: keys, source, version, range: header };
      }),
    ),
  );
}

function blocksOf(body: Body, type: string, labels: number) {
  return readPartOfBody(body, { attributes: new Set(), blocks: new Map([[type, labels]]) }, ignore).blocks;
}

function textOf(body: Body, name: string): string | undefined {
  const expression = readPartOfBody(body, { attributes: new Set([name]), blocks: new Map() }, ignore).attributes.get(
    name,
  )?.value;
  return expression && attempt(ignore, () => asString(constantValue(expression), name, expression));
}
