import fs from "node:fs";
import path from "node:path";
import { configFileNames } from "../../config/file-names.ts";
import { isLocalSource } from "../../config/module-source.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import { concerning } from "../../install/failure.ts";
import { Draft } from "../../install/files.ts";
import type { Installation } from "../../install/installation.ts";
import { defaultHostOf, readLockFile } from "../../install/lock-file.ts";
import { fetchModulePackage, findSubdir } from "../../install/modules/fetch.ts";
import { copyPackage } from "../../install/modules/installer.ts";
import { locatePackage } from "../../install/modules/registry.ts";
import { parseModuleSource, withoutSecrets } from "../../install/modules/source.ts";

const LEFT_BEHIND = [".git", ".terraform"];

/** Makes a module's files the project's own. Nothing that is there already is replaced. */
export function copyFromModule(installation: Installation, text: string): Promise<void> {
  const { dir, dataDir, notice } = installation;
  return concerning("-from-module", undefined, async () => {
    const present = fs.readdirSync(dir);
    if (configFileNames(present).length > 0)
      fail("The folder is not empty", "It has configuration files already. Run the command in a new folder.");
    const source = parseModuleSource(isLocalSource(text) || text === ".." ? path.resolve(dir, text) : text);
    const { location } = await locatePackage(installation, source, undefined, defaultHostOf(readLockFile(dir)));
    using whole = new Draft(path.join(dataDir, "modules"));
    await fetchModulePackage(installation, location, whole.path);

    const root = fs.realpathSync(path.join(whole.path, findSubdir(whole.path, location.subdir)));
    const names = fs.readdirSync(root).filter((name) => !LEFT_BEHIND.includes(name) && path.join(root, name) !== dir);
    const clash = names.find((name) => present.includes(name));
    if (clash) fail("The folder is not empty", `The module has a "${clash}" of its own. Move yours away first.`);
    for (const name of names) copyPackage(path.join(root, name), path.join(dir, name));
    notice(`- Copied ${withoutSecrets(text)} into this folder`);
  });
}
