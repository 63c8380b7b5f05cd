import { formatModule, type InstanceKey, type ModuleAddress } from "../../addresses/resource.ts";
import type { Value } from "../../values/value.ts";
import type { ModuleNode } from "../graph/declaration.ts";

/** One repetition of a block: `count.index`, or `each.key` and `each.value`. */
export interface Repeat {
  readonly key: InstanceKey;
  readonly each?: Value;
}

/** The instances of one block within one module instance, in order. "unknown" when they cannot be told yet. */
export type Expansion<T> =
  | { readonly kind: "single" | "enabled" | "count" | "for_each"; readonly instances: ReadonlyMap<InstanceKey, T> }
  | { readonly kind: "unknown"; readonly instances: ReadonlyMap<InstanceKey, T> };

export interface ModuleInstance {
  readonly node: ModuleNode;
  readonly address: ModuleAddress;
  /** The formatted address. */
  readonly id: string;
  /** The instance of the calling module, and the repetition of the call; undefined for the root. */
  readonly caller: { readonly module: ModuleInstance; readonly repeat: Repeat } | undefined;
  /** Each fills as its declarations are evaluated. */
  readonly variables: Map<string, Value>;
  readonly locals: Map<string, Value>;
  readonly outputs: Map<string, Value>;
  /** By `formatResourceName`: each resource's whole value, built once and shared by all references. */
  readonly resources: Map<string, Value>;
  readonly calls: Map<string, Expansion<ModuleInstance>>;
  readonly callValues: Map<string, Value>;
}

export function newModuleInstance(node: ModuleNode, caller: ModuleInstance["caller"]): ModuleInstance {
  const address = caller ? [...caller.module.address, { name: node.config.path.at(-1)!, key: caller.repeat.key }] : [];
  return {
    node,
    address,
    id: formatModule(address),
    caller,
    variables: new Map(),
    locals: new Map(),
    outputs: new Map(),
    resources: new Map(),
    calls: new Map(),
    callValues: new Map(),
  };
}

export function findModuleInstance(root: ModuleInstance, address: ModuleAddress): ModuleInstance | undefined {
  return address.reduce<ModuleInstance | undefined>(
    (parent, { name, key }) => parent?.calls.get(name)?.instances.get(key),
    root,
  );
}
