/** Input past one of these is refused at once. docs/limits.md states them; keep the two in step. */
export const LIMITS = {
  /** Levels of brackets, blocks, templates and nested values. */
  nesting: 256,
  /** Bytes of one configuration, variable or template file. */
  fileBytes: 64 * 1024 * 1024,
  /** Instances of one resource or module call, over all instances of the modules around it. */
  instances: 250_000,
  moduleDepth: 64,
  /** Elements of one computed collection. */
  collectionSize: 1_000_000,
  /** UTF-16 units of one computed string. */
  stringLength: 64 * 1024 * 1024,
} as const;
