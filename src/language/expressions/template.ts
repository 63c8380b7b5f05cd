import type { Expression, Template, TemplateFor } from "../../syntax/tree.ts";
import { isSequence, Values } from "../../values/construct.ts";
import { checkStringLength } from "../../values/limit.ts";
import { mark } from "../../values/marks.ts";
import { formatNumber } from "../../values/number.ts";
import { safePrefix } from "../../values/refinements.ts";
import { Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import type { Context } from "./context.ts";

/** The peers remember no more than this of an unknown string's start. */
const LONGEST_PREFIX = 128;

export function evaluateTemplate(context: Context, node: Template): Value {
  if (node.unwrap) return context.evaluate(node.parts[0]!);
  let text = "";
  let marks = 0;
  let known = true;
  for (const part of node.parts) {
    const value = context.evaluate(part);
    if (value.kind !== "null") marks |= value.marks;
    if (value.kind === "unknown") known = false;
    else {
      const piece = textOf(context, value, part);
      if (known) text += piece;
      checkStringLength(text.length);
    }
  }
  if (known) return mark(Values.string(text), marks);
  return mark(
    Values.unknown(Types.string, { notNull: true, prefix: safePrefix(text.slice(0, LONGEST_PREFIX)) }),
    marks,
  );
}

export function evaluateTemplateFor(context: Context, node: TemplateFor): Value {
  const pieces = context.evaluate(node.loop);
  let { marks } = pieces;
  if (!isSequence(pieces)) return mark(Values.unknown(Types.string), marks);
  let text = "";
  for (const piece of pieces.items) {
    marks |= piece.marks;
    if (piece.kind === "unknown") return mark(Values.unknown(Types.string), marks);
    text += textOf(context, piece, node.loop.value);
    checkStringLength(text.length);
  }
  return mark(Values.string(text), marks);
}

function textOf(context: Context, value: Value, part: Expression): string {
  if (value.kind === "string") return value.value;
  if (value.kind === "number") return formatNumber(value.value);
  if ("depth" in value) {
    const detail = `A template can include strings, numbers and bools, but no ${value.kind}. Turn it into text with jsonencode() or join().`;
    context.fail("Invalid template interpolation value", detail, part.range, part);
    return "";
  }
  const text = context.require(
    value,
    Types.string,
    part,
    "Invalid template interpolation value",
    "This part of the template",
  );
  return text?.kind === "string" ? text.value : "";
}
