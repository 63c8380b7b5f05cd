import { targetOf } from "../../addresses/parse.ts";
import type { Target } from "../../addresses/target.ts";
import { attempt, error, type Report, warning } from "../../diagnostics/diagnostic.ts";
import type { Block } from "../../syntax/tree.ts";
import type { Move, Removal } from "../model.ts";
import { boolArgument, optional, required } from "./arguments.ts";
import { type Content, lifecycleOf, readContent, shape } from "./content.ts";
import { provisionersOf } from "./provisioner.ts";
import { staticReference } from "./references.ts";

const MOVED = shape(["from", "to"]);
const REMOVED = shape(["from"], ["lifecycle", "provisioner", "connection"]);
const REMOVED_LIFECYCLE = shape(["destroy"]);

export function readMove(block: Block, report: Report): Move | undefined {
  const content = readContent([block], MOVED, report);
  const from = targetArgument(content, "from", report);
  const to = targetArgument(content, "to", report);
  if (!from || !to) return undefined;
  if (from.kind !== to.kind) {
    const detail = `"from" names a ${from.kind} and "to" a ${to.kind}. Name two resources or two modules.`;
    report(error("Invalid move", detail, block.header));
  } else if ([from, to].some((end) => end.kind === "resource" && end.mode === "ephemeral")) {
    report(error("Invalid move", "The state keeps nothing of an ephemeral resource. Remove the block.", block.header));
  }
  return { from, to, range: block.header };
}

export function readRemoval(block: Block, report: Report): Removal | undefined {
  const content = readContent([block], REMOVED, report);
  const from = targetArgument(content, "from", report);
  const lifecycle = lifecycleOf(content, REMOVED_LIFECYCLE, report);
  const destroy = boolArgument(lifecycle, "destroy", report);
  const provisioners = provisionersOf(content, report);
  for (const { range } of provisioners.filter(({ when }) => when !== "destroy")) {
    report(error("Invalid provisioner", "Nothing is created here. Add when = destroy to this provisioner.", range));
  }
  if (!from) return undefined;

  const fault = faultOfRemoved(from);
  if (fault) report(error("Invalid address to remove", fault, optional(content, "from")?.range));
  else if (from.kind === "module" && provisioners.length > 0) {
    const detail = "Provisioners run for resources. Give each resource that needs one a removed block of its own.";
    report(error("Provisioner for a removed module", detail, block.header));
  } else if (!optional(lifecycle, "destroy")) {
    const detail =
      "The objects will be forgotten and left running. Add lifecycle { destroy = false } to confirm that, or destroy = true to destroy them.";
    report(warning("The removed block does not say whether to destroy", detail, block.header));
  }
  return { from, destroy, provisioners, range: block.header };
}

function faultOfRemoved(from: Target): string | undefined {
  if (from.kind === "resource" && from.mode !== "managed") {
    return `Nothing is destroyed when a block of type "${from.mode}" goes. Just delete it, and this block too.`;
  }
  const hasKey =
    from.module.some(({ key }) => key !== undefined) || (from.kind === "resource" && from.key !== undefined);
  return hasKey ? "A removed block stands for all instances. Write the address without keys." : undefined;
}

function targetArgument(content: Content, name: string, report: Report): Target | undefined {
  const expression = required(content, name, report);
  const example = 'aws_instance.web["a"] or module.network, without quotes';
  return expression && attempt(report, () => targetOf(staticReference(expression, example)));
}
