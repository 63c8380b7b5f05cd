// Most runs call few functions, so libraries and tables are loaded when first needed.
import { createRequire } from "node:module";

export function lazy<T>(create: () => T): () => T {
  let created: T | undefined;
  return () => (created ??= create());
}

/** Functions are synchronous, which rules out `import()`. */
export function lazyLibrary<T>(name: string): () => T {
  return lazy(() => createRequire(import.meta.url)(name) as T);
}
