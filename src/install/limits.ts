/** Past one of these, a download or an archive is refused. docs/installation.md states them. */
export const INSTALL_LIMITS = {
  /** One reply of a registry or a mirror. */
  replyBytes: 64 * 2 ** 20,
  /** One package, both packed and unpacked. */
  packageBytes: 4 * 2 ** 30,
  archiveEntries: 200_000,
} as const;
