import { error, type Report } from "../../diagnostics/diagnostic.ts";
import { type Range, spanning } from "../../diagnostics/source.ts";
import type { Attribute, Block, Expression, JsonBody, JsonString } from "../tree.ts";

/** A body is an object, or an array of objects that is read as one. A property named "//" is a comment. */
export function jsonBodyOf(node: Expression, report: Report): JsonBody {
  const properties = propertiesOf(node, "arguments and blocks", report).filter(({ name }) => name !== "//");
  return { kind: "json", properties, range: node.range };
}

/** The blocks that a property stands for: a level of objects for each label, then a body or an array of bodies. */
export function jsonBlocksOf(property: Attribute, labelCount: number, report: Report): Block[] {
  const { name: type, nameRange } = property;
  const blocksIn = (node: Expression, labels: string[], labelRanges: Range[]): Block[] => {
    if (labels.length < labelCount) {
      return labelsIn(node, type, report).flatMap((label) =>
        blocksIn(label.value, [...labels, label.name], [...labelRanges, label.nameRange]),
      );
    }
    if (isNull(node)) return [];
    const header = labelRanges.at(-1) ?? nameRange;
    return itemsOf(node).flatMap((item) => {
      const body: JsonBody = isNull(item)
        ? { kind: "json", properties: [], range: item.range }
        : jsonBodyOf(item, report);
      // Any other value has just been reported, and an empty block in its place would be reported again.
      const isBody = item.kind === "object" || item.kind === "tuple" || isNull(item);
      return isBody ? [{ type, labels, labelRanges, header, body, range: spanning(header, item.range) }] : [];
    });
  };
  return blocksIn(property.value, [], []);
}

function labelsIn(node: Expression, type: string, report: Report): Attribute[] {
  const what = `the labels of "${type}" blocks`;
  const labels = propertiesOf(node, what, report);
  if (labels.length === 0 && itemsOf(node).every(({ kind }) => kind === "object")) {
    report(error("Missing block label", `This must hold ${what}. Add one, or remove the property.`, node.range));
  }
  return labels;
}

function propertiesOf(node: Expression, what: string, report: Report): Attribute[] {
  return itemsOf(node).flatMap((object) => {
    if (object.kind !== "object") {
      report(error("Expected a JSON object", `Write an object here, whose properties are ${what}.`, object.range));
      return [];
    }
    return object.items.map(({ key, value }) => {
      return { name: (key as JsonString).text, nameRange: key.range, value, range: spanning(key.range, value.range) };
    });
  });
}

function itemsOf(node: Expression): readonly Expression[] {
  return node.kind === "tuple" ? node.items : [node];
}

function isNull(node: Expression): boolean {
  return node.kind === "literal" && node.value.kind === "null";
}
