import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { run } from "../rig/job.mjs";
import { ROOT } from "../rig/project.ts";

/** Compiles and runs the examples of docs/library.md in a folder where the package is installed. */
export async function checkLibraryExamples(folder, env) {
  const page = readFileSync(path.join(ROOT, "docs/library.md"), "utf8");
  const examples = [...page.matchAll(/```ts\n([^]*?)```\n\n```text\n([^]*?)```/g)];
  expect(examples).toHaveLength(page.split("```ts").length - 1);
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    typeRoots: [path.join(ROOT, "node_modules/@types")],
  };
  folder.write({
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["*.mts"] }),
    ...Object.fromEntries(examples.map(([, code], index) => [`example-${index}.mts`, code])),
  });
  await run([process.execPath, path.join(ROOT, "node_modules/typescript/bin/tsc")], { cwd: folder.dir });
  for (const [index, [, , output]] of examples.entries()) {
    expect((await run([process.execPath, `example-${index}.mjs`], { cwd: folder.dir, env })).trim()).toBe(
      output.trim(),
    );
  }
}
