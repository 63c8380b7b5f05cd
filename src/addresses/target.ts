import { formatInstance, formatModule, type InstanceAddress, type ModuleAddress } from "./resource.ts";

/** A module or resource as `-target` and `moved` name it. Without a key, its last part may mean every instance. */
export type Target =
  { readonly kind: "module"; readonly module: ModuleAddress } | ({ readonly kind: "resource" } & InstanceAddress);

export function formatTarget(target: Target): string {
  return target.kind === "module" ? formatModule(target.module) : formatInstance(target);
}

/** Only the last part of a target stands for all its instances: the modules on the way to it match key by key. */
export function targetContains(target: Target, instance: InstanceAddress): boolean {
  const openDepth = target.kind === "module" ? target.module.length - 1 : undefined;
  const isOnTheWay = target.module.every(({ name, key }, depth) => {
    const step = instance.module[depth];
    return step?.name === name && (step.key === key || (key === undefined && depth === openDepth));
  });
  if (!isOnTheWay || target.kind === "module") return isOnTheWay;
  return (
    instance.module.length === target.module.length &&
    instance.mode === target.mode &&
    instance.type === target.type &&
    instance.name === target.name &&
    (target.key === undefined || target.key === instance.key)
  );
}
