// Bundles the command into dist/, or into the folder given. Each command is its own chunk, so start-up loads little.
import { readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(root, process.argv[2] ?? "dist");
const { dependencies } = JSON.parse(readFileSync(resolve(root, "package.json"), "utf8"));

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { cli: "src/cli/main.ts" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Libraries on the start-up path are devDependencies and get bundled; the rest load on first use.
  external: Object.keys(dependencies),
  logLevel: "warning",
});
