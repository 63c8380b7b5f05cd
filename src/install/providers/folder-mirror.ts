import fs from "node:fs";
import path from "node:path";
import { formatProvider } from "../../addresses/provider.ts";
import { listFolder } from "../../config/files.ts";
import { isFolder } from "../files.ts";
import { archiveName, PLATFORM, releaseDir } from "./layout.ts";
import type { ProviderSource } from "./source.ts";

/** Each provider's folder holds zip files, or VERSION/OS_ARCH folders, or both. */
export function folderMirror(root: string): ProviderSource {
  return {
    describe: () => root,
    async versions(address) {
      const dir = path.join(root, formatProvider(address));
      return namesIn(dir).flatMap((name) => {
        const isUnpacked = namesIn(path.join(dir, name)).some((platform) => PLATFORM.test(platform));
        return isUnpacked ? name : (/^terraform-provider-[^_]+_([^_]+)_.+\.zip$/.exec(name)?.[1] ?? []);
      });
    },
    async find(release) {
      const dir = releaseDir(root, release);
      if (isFolder(dir)) return { kind: "folder", dir };
      const location = path.join(root, formatProvider(release.address), archiveName(release));
      return fs.existsSync(location) ? { kind: "archive", location, promised: [] } : undefined;
    },
  };
}

function namesIn(dir: string): string[] {
  return listFolder(dir)?.map(({ name }) => name) ?? [];
}
