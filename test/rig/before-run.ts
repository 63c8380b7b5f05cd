import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import path from "node:path";

// Builds go under node_modules, where a bundle finds the dependencies that it leaves out.
export default function setup({ config, provide }) {
  const cache = path.join(config.root, "node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const builds = mkdtempSync(path.join(cache, "terrane-"));
  provide("builds", builds);
  return () => rmSync(builds, { recursive: true });
}
