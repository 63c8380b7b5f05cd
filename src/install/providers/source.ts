import type { ProviderAddress } from "../../addresses/provider.ts";
import type { Release } from "./layout.ts";

/** A registry or a mirror. Addresses always have a host. */
export interface ProviderSource {
  /** For messages. */
  describe(address: ProviderAddress): string;
  /** As the source spells them. Empty if it does not have the provider. */
  versions(address: ProviderAddress): Promise<readonly string[]>;
  find(release: Release): Promise<Package | undefined>;
}

export type Package = FolderPackage | ArchivePackage;

export interface FolderPackage {
  readonly kind: "folder";
  readonly dir: string;
}

export interface ArchivePackage {
  readonly kind: "archive";
  /** A string is a path. */
  readonly location: URL | string;
  /** What its source says that it is. One of them must match. */
  readonly promised: readonly string[];
  /** The "zh:" checksums of all the release's platforms, which only a registry gives. */
  readonly siblings?: readonly string[];
  /** The ID of the key that signed those. */
  readonly signedBy?: string | undefined;
}
