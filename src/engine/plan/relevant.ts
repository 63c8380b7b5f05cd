import { formatInstance, formatDeclaration } from "../../addresses/resource.ts";
import { formatPath } from "../../values/path.ts";
import type { Path } from "../../values/value.ts";
import { keyOf } from "../evaluate/expansion.ts";
import type { Walk } from "../evaluate/walk.ts";
import { type Declaration, reachable } from "../graph/declaration.ts";
import type { Plan } from "./model.ts";

/** The attributes of resources that the changing resources and outputs are computed from. */
export function relevantAttributes(
  walk: Walk,
  { changes, outputs }: Pick<Plan, "changes" | "outputs">,
): Plan["relevantAttributes"] {
  const { resources, root } = walk.session.graph;
  const changing = new Set<Declaration | undefined>();
  for (const { action, address } of changes)
    if (action !== "no-op") changing.add(resources.get(formatDeclaration(address)));
  for (const { action, name } of outputs) if (action !== "no-op") changing.add(root.declarations.get(`output.${name}`));
  const readers = reachable(
    [...changing].filter((one) => one !== undefined),
    ({ needs }) => [...needs].filter(({ kind }) => kind !== "resource" && kind !== "provider"),
  );

  const found = new Map<string, Plan["relevantAttributes"][number]>();
  for (const {
    resource: { resource, module },
    steps,
  } of [...readers].flatMap(({ reads }) => reads)) {
    const kind = resource.repetition?.kind;
    const [first] = steps;
    const key = (kind === "count" || kind === "for_each") && first?.kind === "index" ? keyOf(first.key) : undefined;
    const path: Path = steps
      .slice(key === undefined ? 0 : 1)
      .map((step) => (step.kind === "attribute" ? step.name : { key: step.key }));
    for (const { address } of walk.instancesOf(module)) {
      const instance = { module: address, mode: resource.mode, type: resource.type, name: resource.name, key };
      found.set(formatInstance(instance) + formatPath(path), { resource: instance, path });
    }
  }
  return [...found.keys()].sort().map((id) => found.get(id)!);
}
