import { fail } from "../../diagnostics/diagnostic.ts";
import type { Expression, ObjectConstructor } from "../tree.ts";
import type { Cursor } from "./cursor.ts";
import { type ExpressionParser, forHeader, INVALID_FOR } from "./for-header.ts";
import { stringLiteral } from "./template.ts";
import { bracketChange, type Token } from "./token.ts";

export function tuple(cursor: Cursor, expression: ExpressionParser): Expression {
  const open = cursor.peek();
  const outer = cursor.enter();
  if (cursor.takeKeyword("for")) return forExpression(cursor, open, outer, expression);
  const items: Expression[] = [];
  while (!cursor.take("]")) {
    items.push(expression(cursor));
    if (!cursor.take(",") && !cursor.sees("]")) failUnseparated(cursor, open, "list", "]");
  }
  cursor.leave(outer);
  return { kind: "tuple", items, range: cursor.rangeFrom(open) };
}

export function object(cursor: Cursor, expression: ExpressionParser): Expression {
  const open = cursor.peek();
  const outer = cursor.enter();
  if (cursor.takeKeyword("for")) return forExpression(cursor, open, outer, expression);
  cursor.ignoreNewlines = false;
  const items: ObjectConstructor["items"][number][] = [];
  while (!cursor.take("}")) {
    if (cursor.take("newline")) continue;
    const key = objectKey(cursor, expression);
    if (!cursor.take("=") && !cursor.take(":")) failWithoutValue(cursor, open);
    items.push({ key, value: expression(cursor) });
    if (!cursor.take("newline") && !cursor.take(",") && !cursor.sees("}")) failUnseparated(cursor, open, "object", "}");
  }
  cursor.leave(outer);
  return { kind: "object", items, range: cursor.rangeFrom(open) };
}

function objectKey(cursor: Cursor, expression: ExpressionParser): Expression {
  const first = cursor.peek();
  const key = expression(cursor);
  const isBareName = key.kind === "literal" || (key.kind === "traversal" && key.steps.length === 0);
  return first.kind === "name" && isBareName ? stringLiteral(cursor.textOf(first), key.range) : key;
}

/** Parses a call, after the first word of the function's name. */
export function call(cursor: Cursor, first: Token, expression: ExpressionParser): Expression {
  const advice = "Call a provider's function as provider::NAME::FUNCTION(...).";
  let name = cursor.textOf(first);
  while (cursor.take("::")) name += `::${cursor.textOf(cursor.expect("name", "Missing function name", advice))}`;
  const nameRange = cursor.rangeFrom(first);
  const open = cursor.peek();
  if (open.kind !== "(") cursor.fail("Missing arguments", advice);
  const outer = cursor.enter();
  const args: Expression[] = [];
  let expandLast = false;
  while (!cursor.take(")")) {
    if (expandLast) cursor.fail("Unclosed call", 'Only the last argument can be expanded. Add ")" after "...".');
    args.push(expression(cursor));
    expandLast = cursor.take("...");
    if (!expandLast && !cursor.take(",") && !cursor.sees(")")) failUnseparated(cursor, open, "call", ")");
  }
  cursor.leave(outer);
  return { kind: "call", name, nameRange, args, expandLast, range: cursor.rangeFrom(first) };
}

function forExpression(cursor: Cursor, open: Token, outer: boolean, expression: ExpressionParser): Expression {
  const { keyName, valueName, collection } = forHeader(cursor, expression);
  const makesObject = open.kind === "{";
  const form = makesObject
    ? "Write {for item in collection : key => value if condition}; for a list, use square brackets."
    : "Write [for item in collection : value if condition]; for an object, use braces.";
  cursor.expect(":", INVALID_FOR, `A colon must follow the collection. ${form}`);
  const key = makesObject ? expression(cursor) : undefined;
  if (makesObject) cursor.expect("=>", INVALID_FOR, `The key must be followed by "=>". ${form}`);
  const value = expression(cursor);
  const group = makesObject && cursor.take("...");
  const condition = cursor.takeKeyword("if") ? expression(cursor) : undefined;
  cursor.expect(makesObject ? "}" : "]", INVALID_FOR, `The expression should end here. ${form}`);
  cursor.leave(outer);
  return { kind: "for", keyName, valueName, collection, key, value, condition, group, range: cursor.rangeFrom(open) };
}

function failUnseparated(cursor: Cursor, open: Token, what: string, closer: string): never {
  const { kind } = cursor.peek();
  const unclosed = `Unclosed ${what}`;
  if (kind === "end") fail(unclosed, `This ${what} never ends. Add "${closer}".`, cursor.rangeOf(open));
  if (bracketChange(kind) < 0) cursor.fail(unclosed, `The ${what} before this is still open. Add "${closer}".`);
  const separator = what === "object" ? "a comma or a new line" : "a comma";
  return cursor.fail("Missing separator", `Put ${separator} before this, or close the ${what} with "${closer}".`);
}

function failWithoutValue(cursor: Cursor, open: Token): never {
  if (cursor.sees("end")) failUnseparated(cursor, open, "object", "}");
  const hint = cursor.sees("open-quote") ? ' If a new block begins here, an object above it lacks its "}".' : "";
  return cursor.fail("Missing value for a key", `Inside an object, write each item as key = value.${hint}`);
}
