import type { InstanceAddress, ModuleAddress } from "./resource.ts";

/** A module or resource as `-target` and `moved` name it. Without a key, its last part may mean every instance. */
export type Target =
  { readonly kind: "module"; readonly module: ModuleAddress } | ({ readonly kind: "resource" } & InstanceAddress);
