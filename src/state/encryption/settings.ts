// The `encryption` block and TF_ENCRYPTION, merged, as plain data.
import { overridden } from "../../config/blocks/content.ts";
import { duplicate } from "../../config/duplicates.ts";
import { error, type Report } from "../../diagnostics/diagnostic.ts";
import type { Range } from "../../diagnostics/source.ts";
import { constantValue } from "../../language/constant.ts";
import { readBody } from "../../syntax/body.ts";
import type { Block, Body, Expression } from "../../syntax/tree.ts";

/** A `key_provider` or a `method` block. */
export interface Part {
  /** As expressions refer to it: `method.aes_gcm.main`. */
  readonly address: string;
  readonly type: string;
  readonly body: Body;
  readonly range: Range;
}

export interface Target {
  readonly enforced: boolean;
  readonly method: Expression | undefined;
  /** Those of the `fallback` blocks, outermost first. */
  readonly fallbacks: readonly Expression[];
  readonly range: Range;
}

export interface EncryptionSettings {
  readonly parts: ReadonlyMap<string, Part>;
  /** By "state", "plan", "default" (for remote states), and `remote_state_data_source.NAME`. */
  readonly targets: ReadonlyMap<string, Target>;
}

function shape(attributes: readonly string[], blocks: Readonly<Record<string, number>>) {
  return { attributes: new Set(attributes), blocks: new Map(Object.entries(blocks)) };
}

const ENCRYPTION = shape([], { key_provider: 2, method: 2, state: 0, plan: 0, remote_state_data_sources: 0 });
const REMOTE_STATES = shape([], { default: 0, remote_state_data_source: 1 });
const TARGET = shape(["method", "enforced"], { fallback: 0 });
const FALLBACK = shape(["method"], { fallback: 0 });

/** What a later body sets wins, argument by argument. */
export function readEncryptionSettings(bodies: readonly Body[], report: Report): EncryptionSettings {
  const parts = new Map<string, Part>();
  const targets = new Map<string, Target>();
  for (const body of bodies) {
    const blocks = readBody(body, ENCRYPTION, report).blocks.flatMap((block) =>
      block.type === "remote_state_data_sources" ? readBody(block.body, REMOTE_STATES, report).blocks : [block],
    );
    for (const [address, block] of byAddress(blocks, report)) {
      if (block.labels.length < 2) targets.set(address, readTarget(block, targets.get(address), report));
      else parts.set(address, readPart(address, block, parts.get(address)));
    }
  }
  return { parts, targets };
}

function byAddress(blocks: readonly Block[], report: Report): Map<string, Block> {
  const found = new Map<string, Block>();
  for (const block of blocks) {
    const address = [block.type, ...block.labels].join(".");
    const first = found.get(address);
    if (first) report(duplicate(`${address} block`, undefined, first.header, block.header));
    else found.set(address, block);
  }
  return found;
}

function readPart(address: string, { labels, body, header }: Block, base: Part | undefined): Part {
  return { address, type: labels[0]!, body: base ? overridden(base.body, body) : body, range: header };
}

function readTarget(block: Block, base: Target | undefined, report: Report): Target {
  const { attributes, blocks } = readBody(block.body, TARGET, report);
  const enforced = attributes.get("enforced")?.value;
  const value = enforced && constantValue(enforced);
  if (value && value.kind !== "bool")
    report(error('Invalid value for "enforced"', "Write true or false.", enforced.range));
  const fallbacks = readFallbacks(blocks, report);
  return {
    // The environment cannot undo what the code enforces.
    enforced: base?.enforced || (value?.kind === "bool" && value.value),
    method: attributes.get("method")?.value ?? base?.method,
    fallbacks: fallbacks.length > 0 ? fallbacks : (base?.fallbacks ?? []),
    range: block.header,
  };
}

function readFallbacks(blocks: readonly Block[], report: Report): Expression[] {
  const [block] = byAddress(blocks, report).values();
  if (!block) return [];
  const content = readBody(block.body, FALLBACK, report);
  const method = content.attributes.get("method")?.value;
  if (!method) report(error("A fallback without a method", "Add method = method.TYPE.NAME.", block.header));
  return [...(method ? [method] : []), ...readFallbacks(content.blocks, report)];
}
