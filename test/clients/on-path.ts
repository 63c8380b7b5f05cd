import fs from "node:fs";
import { Folder } from "../rig/folder.mjs";
import { terraneCommand } from "../rig/project.ts";

/** A PATH on which `terrane` is the command under test. */
export function pathWithTerrane() {
  const words = terraneCommand().map((word) => `'${word}'`);
  const bin = new Folder({ terrane: `#!/bin/sh\nexec ${words.join(" ")} "$@"\n` });
  fs.chmodSync(bin.at("terrane"), 0o755);
  return `${bin.dir}:${process.env.PATH}`;
}
