import { formatTraversal } from "../../syntax/static.ts";
import type { Expression, ObjectConstructor } from "../../syntax/tree.ts";
import { Values } from "../../values/construct.ts";
import { mark } from "../../values/marks.ts";
import { Types } from "../../values/types.ts";
import type { StringValue, Value } from "../../values/value.ts";
import type { Context } from "./context.ts";

export function evaluateObject(context: Context, node: ObjectConstructor): Value {
  const entries = new Map<string, Value>();
  let marks = 0;
  let known = true;
  for (const item of node.items) {
    const key = isAmbiguous(context, item.key) ? undefined : evaluateKey(context, item.key);
    const value = context.evaluate(item.value);
    marks |= key?.marks ?? 0;
    if (key?.kind !== "string") known = false;
    else if (node.fromJson && entries.has(key.value)) {
      context.fail("Duplicate object key", `${nameKey(context, key)} is given twice. Remove one.`, item.key.range);
    } else entries.set(key.value, value);
  }
  return mark(known ? Values.object(entries) : Values.dynamicUnknown, marks);
}

/** A string, an unknown, or undefined after a problem. */
export function evaluateKey(context: Context, node: Expression): Value | undefined {
  const start = context.problems.length;
  const key = context.evaluate(node);
  if (context.problems.length > start) return undefined;
  return key.kind === "string" ? key : context.require(key, Types.string, node, "Invalid object key", "The key");
}

export function nameKey(context: Context, key: StringValue): string {
  return context.inSecret || key.marks !== 0 ? "A sensitive key" : `The key ${JSON.stringify(key.value)}`;
}

function isAmbiguous(context: Context, key: Expression): boolean {
  if (key.kind !== "traversal" || key.steps.length === 0) return false;
  const text = formatTraversal(key.root, key.steps);
  const detail = `This key could be a reference or plain text. Write (${text}) for the one, or put it in quotes for the other.`;
  context.fail("Ambiguous object key", detail, key.range);
  return true;
}
