import { error, type Report, warning } from "../../diagnostics/diagnostic.ts";
import type { Range } from "../../diagnostics/source.ts";
import { type BodyShape, emptyBody, readBody, readPartOfBody } from "../../syntax/body.ts";
import { isIdentifier } from "../../syntax/identifier.ts";
import { asList } from "../../syntax/static.ts";
import type { Attribute, Block, Body } from "../../syntax/tree.ts";
import { duplicate } from "../duplicates.ts";
import { isOverrideFile } from "../file-names.ts";

/** A block, then the blocks of override files that change it. */
export type Layers = readonly [Block, ...Block[]];

/** What the language itself defines inside one type of block. */
export interface Shape extends BodyShape {
  /** Whatever else the block holds is for a provider, a provisioner or a module to define. */
  readonly open: boolean;
  /** Names that are recognised only to be refused, with the reason. */
  readonly refused: ReadonlyMap<string, string>;
}

export interface Content {
  readonly range: Range;
  readonly attributes: ReadonlyMap<string, Attribute>;
  /** By type. There is one `lifecycle` block for each layer that has one, since those merge. */
  readonly blocks: ReadonlyMap<string, readonly Block[]>;
  /** What an open shape leaves, with the contents of the `_` block. */
  readonly rest: Body;
}

const LABELS: Record<string, number> = { provisioner: 1, backend: 1, provider_meta: 1, data: 2 };
const SINGLE_BLOCKS = new Set(["_", "config", "connection", "data", "lifecycle"]);
const CONDITION_BLOCKS = new Set(["precondition", "postcondition", "validation"]);

export function shape(
  attributes: readonly string[],
  blocks: readonly string[] = [],
  { open = false, refused = {} }: { open?: boolean; refused?: Record<string, string> } = {},
): Shape {
  return {
    attributes: new Set(attributes),
    blocks: new Map([...blocks, ...(open ? ["_"] : [])].map((type) => [type, LABELS[type] ?? 0])),
    open,
    refused: new Map(Object.entries(refused)),
  };
}

/** Reads a block with its overrides: an argument replaces the one before it, and blocks replace all of their type. */
export function readContent(layers: Layers, expected: Shape, report: Report): Content {
  const attributes = new Map<string, Attribute>();
  const blocks = new Map<string, readonly Block[]>();
  let rest: Body | undefined;
  for (const layer of layers) {
    const content = readLayer(layer, expected, report);
    for (const [name, attribute] of content.attributes) attributes.set(name, attribute);
    for (const [type, group] of content.blocks) {
      blocks.set(type, type === "lifecycle" ? [...(blocks.get(type) ?? []), ...group] : group);
    }
    rest = rest ? overridden(rest, content.rest) : content.rest;
  }
  return { range: layers[0].header, attributes, blocks, rest: rest! };
}

export function overridden(base: Body, override: Body): Body {
  return { kind: "overridden", base, override, range: base.range };
}

export function blocksOf(content: Content, type: string): readonly Block[] {
  return content.blocks.get(type) ?? [];
}

/** The content of a block's `lifecycle`, if it has one. */
export function lifecycleOf(content: Content, expected: Shape, report: Report): Content | undefined {
  const [first, ...overrides] = blocksOf(content, "lifecycle");
  return first && readContent([first, ...overrides], expected, report);
}

/** The block's labels, which other blocks must be able to write in a reference. */
export function namesOf(block: Block, report: Report): readonly [string, string] {
  for (const [index, label] of block.labels.entries()) {
    if (isIdentifier(label)) continue;
    const what = block.labels.length === 2 && index === 0 ? "type" : "name";
    const detail = `${JSON.stringify(label)} cannot be a ${what}. Start with a letter or an underscore, and use only letters, digits, underscores and dashes.`;
    report(error(`Invalid ${block.type} ${what}`, detail, block.labelRanges[index]));
  }
  return [block.labels[0] ?? "", block.labels[1] ?? ""];
}

function readLayer(layer: Block, expected: Shape, report: Report): Omit<Content, "range"> {
  const read = expected.open
    ? readPartOfBody(layer.body, expected, report)
    : { ...readBody(layer.body, expected, report), rest: emptyBody(layer.body.range) };
  const isOverride = isOverrideFile(layer.header.file.name);
  const accepts = (name: string, range: Range, isFixed: boolean) => {
    const reason = expected.refused.get(name);
    if (reason) report(error(`"${name}" is not allowed in this ${layer.type} block`, reason, range));
    else if (isOverride && isFixed) {
      report(
        error(`Cannot override ${name}`, `An override file cannot set ${name}. Change the original block.`, range),
      );
    } else return true;
    return false;
  };

  const attributes = new Map<string, Attribute>();
  for (const [name, attribute] of read.attributes) {
    if (isOverride && isIgnoredOverride(attribute, report)) continue;
    if (accepts(name, attribute.nameRange, name === "depends_on")) attributes.set(name, attribute);
  }
  const blocks = new Map<string, Block[]>();
  for (const block of read.blocks) {
    if (!accepts(block.type, block.header, CONDITION_BLOCKS.has(block.type))) continue;
    const group = blocks.get(block.type);
    if (!group) blocks.set(block.type, [block]);
    else if (!SINGLE_BLOCKS.has(block.type)) group.push(block);
    else report(duplicate(`"${block.type}" block`, undefined, group[0]!.header, block.header));
  }
  const escaped = blocks.get("_")?.[0];
  return { attributes, blocks, rest: escaped ? joinBodies(read.rest, escaped.body, report) : read.rest };
}

/** What the peers pass over in an override file. Obeying it would change plans that they have made for years. */
function isIgnoredOverride({ name, nameRange, value }: Attribute, report: Report): boolean {
  if (name === "replace_triggered_by") {
    report(warning(`${name} has no effect in an override file`, "Set it in the original block.", nameRange));
    return true;
  }
  return (name === "depends_on" || name === "ignore_changes") && asList(value)?.length === 0;
}

function joinBodies(outer: Body, escaped: Body, report: Report): Body {
  if (outer.kind !== "native" || escaped.kind !== "native") return overridden(outer, escaped);
  for (const [name, { nameRange }] of escaped.attributes) {
    const first = outer.attributes.get(name);
    if (first) report(duplicate(`"${name}" argument`, undefined, first.nameRange, nameRange));
  }
  return {
    ...outer,
    attributes: new Map([...outer.attributes, ...escaped.attributes]),
    blocks: [...outer.blocks, ...escaped.blocks],
  };
}
