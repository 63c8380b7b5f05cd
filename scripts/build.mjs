// Bundles the command into dist/, or into the folder given.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(root, process.argv[2] ?? "dist");
const { dependencies } = JSON.parse(readFileSync(resolve(root, "package.json"), "utf8"));

// One script whose value is a function, since that is what launcher.cjs can cache. A module that is reached only
// through `import()` still runs on first use, so a command starts only what it needs.
const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: ["src/cli/main.ts"],
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  banner: { js: '(function (require, __filename) { "use strict";' },
  footer: { js: "})" },
  // `import.meta.url` serves only `createRequire`, which takes a path too.
  define: { "import.meta.url": "__filename" },
  supported: { "dynamic-import": false },
  // Libraries on the start-up path are devDependencies and get bundled; the rest load on first use.
  external: Object.keys(dependencies),
  logLevel: "warning",
  write: false,
});

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
// esbuild leaves other characters in regular expressions, and with even one V8 keeps the script at two bytes each.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync(resolve(outdir, "program.js"), outputFiles[0].text.replace(/[\x80-\uffff]/g, escaped));
writeFileSync(resolve(outdir, "package.json"), '{ "type": "commonjs" }\n');
for (const [name, source] of Object.entries({ "cli.js": "launcher.cjs", "inventory.js": "inventory-launcher.cjs" })) {
  writeFileSync(resolve(outdir, name), readFileSync(resolve(root, "scripts", source)), { mode: 0o755 });
}

// One small apply leaves a code cache that the commands that plan can start from. Without it they are only slower.
const sample = mkdtempSync(resolve(tmpdir(), "terrane-build-"));
writeFileSync(resolve(sample, "main.tf"), 'resource "terraform_data" "sample" { input = { name = upper("a") } }\n');
spawnSync(process.execPath, [resolve(outdir, "cli.js"), "apply", "-auto-approve"], {
  cwd: sample,
  env: { HOME: sample },
});
rmSync(sample, { recursive: true, force: true });
if (existsSync(resolve(outdir, "apply.cache")))
  renameSync(resolve(outdir, "apply.cache"), resolve(outdir, "built.cache"));
