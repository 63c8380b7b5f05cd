import { fail } from "../../diagnostics/diagnostic.ts";
import { spanning } from "../../diagnostics/source.ts";
import { Values } from "../../values/construct.ts";
import type { Value } from "../../values/value.ts";
import { failTooDeep, TREE_DEPTH } from "../nesting.ts";
import type { BinaryOperator, Expression } from "../tree.ts";
import { childrenOf } from "./children.ts";
import { call, object, tuple } from "./collections.ts";
import type { Cursor } from "./cursor.ts";
import { numberValue, withSteps } from "./steps.ts";
import { heredoc, quotedTemplate } from "./template.ts";
import type { TokenKind } from "./token.ts";

/** Parses an expression or a template that is not part of another, and refuses a tree too deep to walk. */
export function outermost(cursor: Cursor, parse = expression): Expression {
  const firstToken = cursor.index;
  const root = parse(cursor);
  if (cursor.index - firstToken <= TREE_DEPTH) return root;
  let level = [root];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > TREE_DEPTH) failTooDeep(level[0]!.range);
    level = level.flatMap(childrenOf);
  }
  return root;
}

export function expression(cursor: Cursor): Expression {
  cursor.descend();
  let result = binary(cursor, 0);
  if (cursor.take("?")) {
    const whenTrue = expression(cursor);
    cursor.expect(":", "Incomplete conditional", 'A conditional needs both results: write "condition ? a : b".');
    const whenFalse = expression(cursor);
    result = {
      kind: "conditional",
      condition: result,
      whenTrue,
      whenFalse,
      range: spanning(result.range, whenFalse.range),
    };
  }
  cursor.depth--;
  return result;
}

/** How tightly a binary operator binds; 0 for any other token. */
export function precedence(kind: TokenKind): number {
  switch (kind) {
    case "||":
      return 1;
    case "&&":
      return 2;
    case "==":
    case "!=":
      return 3;
    case "<":
    case "<=":
    case ">":
    case ">=":
      return 4;
    case "+":
    case "-":
      return 5;
    case "*":
    case "/":
    case "%":
      return 6;
    default:
      return 0;
  }
}

function binary(cursor: Cursor, above: number): Expression {
  let left = unary(cursor);
  for (let length = 0; precedence(cursor.peek().kind) > above; length++) {
    if (length > TREE_DEPTH) failTooDeep(cursor.rangeOf(cursor.peek()));
    const operator = cursor.next().kind as BinaryOperator;
    const right = binary(cursor, precedence(operator));
    left = { kind: "binary", operator, left, right, range: spanning(left.range, right.range) };
  }
  return left;
}

function unary(cursor: Cursor): Expression {
  const first = cursor.peek();
  const operator = first.kind;
  if (operator !== "-" && operator !== "!") return withSteps(cursor, term(cursor), expression);
  cursor.next();
  cursor.descend();
  const operand = unary(cursor);
  cursor.depth--;
  return { kind: "unary", operator, operand, range: cursor.rangeFrom(first) };
}

function term(cursor: Cursor): Expression {
  const first = cursor.peek();
  switch (first.kind) {
    case "name":
      return named(cursor);
    case "open-quote":
      return quotedTemplate(cursor, expression);
    case "number":
      return { kind: "literal", value: numberValue(cursor), range: cursor.rangeOf(first) };
    case "[":
      return tuple(cursor, expression);
    case "{":
      return object(cursor, expression);
    case "open-heredoc":
      return heredoc(cursor, expression);
    case "(": {
      const outer = cursor.enter();
      const inner = expression(cursor);
      cursor.expect(")", "Unclosed parenthesis", 'Parentheses hold one expression. Add ")" after it.');
      cursor.leave(outer);
      return { kind: "parentheses", inner, range: cursor.rangeFrom(first) };
    }
    case "newline":
      return fail(
        "Missing expression",
        "The line ends where a value should be. Write it on this line, or put the whole expression in parentheses.",
        cursor.rangeOf(first),
      );
    case "end":
      return cursor.fail("Missing expression", "The text ends where a value should be. Complete the expression.");
    default:
      return cursor.fail("Missing expression", `A value should come before "${cursor.textOf(first)}". Add one.`);
  }
}

function named(cursor: Cursor): Expression {
  const name = cursor.next();
  if (cursor.sees("(") || cursor.sees("::")) return call(cursor, name, expression);
  const root = cursor.textOf(name);
  const range = cursor.rangeOf(name);
  const value = keywordValue(root);
  return value ? { kind: "literal", value, range } : { kind: "traversal", root, steps: [], range };
}

function keywordValue(name: string): Value | undefined {
  if (name === "true" || name === "false") return Values.bool(name === "true");
  return name === "null" ? Values.dynamicNull : undefined;
}
