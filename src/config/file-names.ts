import { compareStrings } from "../values/key-order.ts";

const EXTENSION = /\.(?:tf|tofu)(\.json)?$/;

/** Those of a folder's files that make its module, in the order of loading. NAME.tofu takes the place of NAME.tf. */
export function configFileNames(names: readonly string[]): string[] {
  // Editors' backups (main.tf~, #main.tf#) have other extensions; their lock files and macOS's side files are hidden.
  const candidates = new Set(names.filter((name) => EXTENSION.test(name) && !name.startsWith(".")));
  const isShadowed = (name: string) => {
    const tofuName = name.replace(EXTENSION, ".tofu$1");
    return tofuName !== name && candidates.has(tofuName);
  };
  return [...candidates].filter((name) => !isShadowed(name)).sort(compareStrings);
}

export function isOverrideFile(name: string): boolean {
  return /(?:^|[/_])override\.(?:tf|tofu)(?:\.json)?$/.test(name);
}
