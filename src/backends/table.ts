import type { BackendType } from "./backend.ts";

/** Each is loaded on first use. */
export const BACKEND_TYPES: ReadonlyMap<string, () => Promise<BackendType>> = new Map([
  ["local", async () => (await import("./local/backend.ts")).localBackendType],
  ["gcs", async () => (await import("./remote/gcs/backend.ts")).gcsBackendType],
  ["http", async () => (await import("./remote/http/backend.ts")).httpBackendType],
]);
