import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { onCleanUp } from "./clean-up.mjs";

/** A new temporary folder. With KEEP=1 in the environment it is left behind, to be looked at. */
export class Folder {
  dir = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "terrane-")));
  remove = onCleanUp(() => {
    if (process.env.KEEP) console.error(`Kept ${this.dir}`);
    else fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  });

  constructor(files = {}) {
    this.write(files);
  }

  at(name) {
    return path.resolve(this.dir, name);
  }

  /** Takes { name: text or bytes }; null removes the file. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.at(name)), { recursive: true });
      if (content === null) fs.rmSync(this.at(name), { force: true });
      else fs.writeFileSync(this.at(name), content);
    }
  }

  exists(name) {
    return fs.existsSync(this.at(name));
  }

  /** The file's text, or null when there is no such file. */
  read(name) {
    return this.exists(name) ? fs.readFileSync(this.at(name), "utf8") : null;
  }

  list(folder) {
    return this.exists(folder) ? fs.readdirSync(this.at(folder)) : [];
  }
}

/** The files under `dir`, in the form that `write` takes. */
export function filesIn(dir) {
  const names = fs.readdirSync(dir, { recursive: true }).filter((name) => fs.lstatSync(path.join(dir, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(dir, name))]));
}
