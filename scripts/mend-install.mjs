// npm runs this in the installed package. It acts only on the note that prepare.mjs leaves after `npm install --global
// git+URL`: npm was unpacking the dependencies while it had their folder moved aside, so some of their files are lost.
import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

const root = new URL("..", import.meta.url);
const note = new URL("DEPENDENCIES-DAMAGED", root);

// In the clone that is still being prepared, the note is on its way into the package.
if (existsSync(note) && !existsSync(new URL("src", root))) {
  rmSync(new URL("node_modules", root), { recursive: true, force: true });
  const flags = "--omit=dev --global=false --ignore-scripts --no-save --no-package-lock --no-audit --no-fund";
  execSync(`npm install ${flags}`, { cwd: root, stdio: "inherit" });
  rmSync(note);
}
