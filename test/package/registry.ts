// An npm registry that serves the packages of package-lock.json out of node_modules.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { listen } from "../rig/listen.mjs";
import { ROOT } from "../rig/project.ts";

const readJson = (file) => JSON.parse(readFileSync(path.join(ROOT, file), "utf8"));

/** The lock file without its addresses and checksums, since the archives here are packed afresh. */
export function unpinnedLock() {
  const lock = readJson("package-lock.json");
  for (const entry of Object.values(lock.packages)) entry.resolved = entry.integrity = undefined;
  return lock;
}

function pack(folder) {
  const { dir, base } = path.parse(path.join(ROOT, folder));
  return execFileSync("tar", ["-c", "-C", dir, `--exclude=${base}/node_modules`, base], { maxBuffer: Infinity });
}

export async function startRegistry() {
  const packages = Object.entries(unpinnedLock().packages).filter(([folder]) => folder !== "");
  const nameOf = ([folder, entry]) => entry.name ?? folder.split("node_modules/").at(-1);

  function describe([folder, entry]) {
    // Packages for other platforms are only in the lock file.
    const manifest = existsSync(path.join(ROOT, folder)) ? readJson(`${folder}/package.json`) : entry;
    return [entry.version, { ...manifest, name: nameOf([folder, entry]), dist: { tarball: `${url}/-/${folder}.tgz` } }];
  }

  const { url } = await listen((request) => {
    const wanted = decodeURIComponent(request.path.slice(1));
    const archive = packages.find(([folder]) => wanted === `-/${folder}.tgz`);
    if (archive && existsSync(path.join(ROOT, archive[0]))) return { status: 200, body: pack(archive[0]) };
    const versions = packages.filter((item) => nameOf(item) === wanted).map(describe);
    if (versions.length === 0) return { status: 404 };
    const body = JSON.stringify({ name: wanted, versions: Object.fromEntries(versions), "dist-tags": {} });
    return { status: 200, headers: { "content-type": "application/json" }, body };
  });
  return url;
}
