import type { Report } from "../diagnostics/diagnostic.ts";
import type { Range } from "../diagnostics/source.ts";
import {
  type BodyShape,
  repeatedArgument,
  unsupportedArgument,
  unsupportedBlock,
  wrongLabelCount,
} from "./body-errors.ts";
import { jsonBlocksOf } from "./json/body.ts";
import type { Attribute, Block, Body, JsonBody, NativeBody } from "./tree.ts";

export type { BodyShape };

export interface BodyContent {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly Block[];
}

interface PartOfBody extends BodyContent {
  /** What the shape does not name. */
  readonly rest: Body;
}

const ONLY_ATTRIBUTES: BodyShape = { attributes: { has: () => true, keys: () => [] }, blocks: new Map() };

export function emptyBody(range: Range): NativeBody {
  return { kind: "native", attributes: new Map(), blocks: [], range };
}

/** Reads what the shape names, and reports anything else. Required arguments are the caller's to check. */
export function readBody(body: Body, shape: BodyShape, report: Report): BodyContent {
  const { attributes, blocks, rest } = readPartOfBody(body, shape, report);
  reportUnsupported(rest, shape, report);
  return { attributes, blocks };
}

/** Reads a body whose arguments may have any names, and that holds no blocks. */
export function readAttributes(body: Body, report: Report): ReadonlyMap<string, Attribute> {
  return readBody(body, ONLY_ATTRIBUTES, report).attributes;
}

export function readPartOfBody(body: Body, shape: BodyShape, report: Report): PartOfBody {
  switch (body.kind) {
    case "native":
      return readNative(body, shape, report);
    case "json":
      return readJson(body, shape, report);
    case "overridden": {
      const base = readPartOfBody(body.base, shape, report);
      const override = readPartOfBody(body.override, shape, report);
      const replaced = new Set(override.blocks.map(generatedType));
      return {
        attributes: new Map([...base.attributes, ...override.attributes]),
        blocks: [...base.blocks.filter((block) => !replaced.has(generatedType(block))), ...override.blocks],
        rest: { ...body, base: base.rest, override: override.rest },
      };
    }
  }
}

function readNative(body: NativeBody, shape: BodyShape, report: Report): PartOfBody {
  const attributes = new Map<string, Attribute>();
  const otherAttributes = new Map<string, Attribute>();
  for (const [name, attribute] of body.attributes) {
    (shape.attributes.has(name) ? attributes : otherAttributes).set(name, attribute);
  }
  const blocks: Block[] = [];
  const otherBlocks: Block[] = [];
  for (const block of body.blocks) {
    const labelCount = shape.blocks.get(block.type);
    if (labelCount === undefined) otherBlocks.push(block);
    else if (labelCount === block.labels.length) blocks.push(block);
    else report(wrongLabelCount(block, labelCount));
  }
  return {
    attributes,
    blocks,
    rest: { kind: "native", attributes: otherAttributes, blocks: otherBlocks, range: body.range },
  };
}

function readJson(body: JsonBody, shape: BodyShape, report: Report): PartOfBody {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[][] = [];
  const others: Attribute[] = [];
  for (const property of body.properties) {
    const earlier = attributes.get(property.name);
    const labelCount = shape.blocks.get(property.name);
    if (earlier) report(repeatedArgument(property, earlier));
    else if (shape.attributes.has(property.name)) attributes.set(property.name, property);
    else if (labelCount === undefined) others.push(property);
    else blocks.push(jsonBlocksOf(property, labelCount, report));
  }
  return { attributes, blocks: blocks.flat(), rest: { kind: "json", properties: others, range: body.range } };
}

function generatedType({ type, labels }: Block): string | undefined {
  return type === "dynamic" ? labels[0] : type;
}

function reportUnsupported(rest: Body, shape: BodyShape, report: Report): void {
  switch (rest.kind) {
    case "native":
      for (const attribute of rest.attributes.values()) report(unsupportedArgument(attribute, shape));
      for (const block of rest.blocks) report(unsupportedBlock(block, shape));
      return;
    case "json":
      for (const property of rest.properties) report(unsupportedArgument(property, shape));
      return;
    case "overridden":
      reportUnsupported(rest.base, shape, report);
      reportUnsupported(rest.override, shape, report);
  }
}
