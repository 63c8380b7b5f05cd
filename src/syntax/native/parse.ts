import type { Expression } from "../tree.ts";
import { Cursor } from "./cursor.ts";
import { expression, outermost } from "./expression.ts";
import { scanCode, scanTemplate } from "./scanner.ts";
import type { NativeSource } from "./source.ts";
import { bareTemplate } from "./template.ts";

export function wholeExpression(source: NativeSource): Expression {
  const cursor = new Cursor(source, scanCode(source));
  cursor.ignoreNewlines = true;
  const result = outermost(cursor);
  cursor.expect("end", "Text after the expression", "Only one expression belongs here. Text goes in double quotes.");
  return result;
}

export function wholeTemplate(source: NativeSource): Expression {
  return outermost(new Cursor(source, scanTemplate(source)), (cursor) => bareTemplate(cursor, expression));
}
