import fs from "node:fs";
import path from "node:path";
import { fail } from "../diagnostics/diagnostic.ts";
import { findUndeclared } from "../engine/import.ts";
import { writeResourceBlock } from "../engine/plan/generate-config.ts";
import { quoteString } from "../syntax/write.ts";
import type { PlanningOptions } from "./plan.ts";
import { type Project, quietly } from "./project.ts";
import { withRun } from "./run.ts";

const HEADER = "# Generated from existing objects. Review these blocks, and move them to where they belong.\n";

/** Writes a block for each `import` block that lacks one. Gives the blocks by address. */
export async function generateConfig(
  project: Project,
  name: string,
  options: PlanningOptions,
): Promise<Map<string, string>> {
  const file = path.resolve(project.dir, name);
  if (fs.existsSync(file))
    fail("The file exists", `${name} is not overwritten. Give -generate-config-out a new name, or remove that file.`);
  const found = await withRun(
    quietly(project),
    { ...options, operation: "plan", readOnly: true },
    ({ session, store, variables }) => findUndeclared(session, { state: store.state, variables }),
  );
  const blocks = found.map((object) => ({ ...object, text: writeResourceBlock(object) }));
  if (blocks.length === 0) return new Map();
  const sections = blocks.map(
    ({ by, text }) => `${"id" in by ? `# Imported from ${quoteString(by.id)}\n` : ""}${text}`,
  );
  try {
    fs.writeFileSync(file, [HEADER, ...sections].join("\n"), { flag: "wx" });
  } catch (caught) {
    fail("Cannot write the generated blocks", `${(caught as Error).message}. Give -generate-config-out another path.`);
  }
  return new Map(blocks.map(({ type, name: label, text }) => [`${type}.${label}`, text.trimEnd()]));
}
