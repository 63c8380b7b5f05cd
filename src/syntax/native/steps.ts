import { fail } from "../../diagnostics/diagnostic.ts";
import { type Range, spanning } from "../../diagnostics/source.ts";
import { Values } from "../../values/construct.ts";
import { parseNumber } from "../../values/number.ts";
import type { Value } from "../../values/value.ts";
import type { Expression, Step } from "../tree.ts";
import type { Cursor } from "./cursor.ts";
import type { ExpressionParser } from "./for-header.ts";
import type { Token } from "./token.ts";

/** Parses the attribute accesses, indexes and splats that follow `first`. */
export function withSteps(cursor: Cursor, first: Expression, expression: ExpressionParser): Expression {
  let source = first;
  let steps: Step[] = [];
  for (let open = cursor.peek(); open.kind === "." || open.kind === "["; open = cursor.peek()) {
    if (open.kind === ".") {
      cursor.next();
      if (!cursor.take("*")) {
        steps.push(dotStep(cursor, open));
        continue;
      }
      source = splat(access(source, steps), legacySplatSteps(cursor, splatItem(cursor.rangeFrom(open))));
    } else {
      const key = bracketedKey(cursor, expression);
      const range = cursor.rangeFrom(open);
      if (key?.kind === "literal") {
        steps.push({ kind: "index", key: key.value, range });
        continue;
      }
      source = access(source, steps);
      if (key) {
        source = { kind: "index", source, key, range: spanning(source.range, range) };
      } else {
        cursor.descend();
        source = splat(source, withSteps(cursor, splatItem(range), expression));
        cursor.depth--;
      }
    }
    steps = [];
  }
  return access(source, steps);
}

/** The expression in `[...]`, or undefined for `[*]`. */
function bracketedKey(cursor: Cursor, expression: ExpressionParser): Expression | undefined {
  const outer = cursor.enter();
  const key = cursor.take("*") ? undefined : expression(cursor);
  cursor.expect("]", "Unclosed index", 'An index is one expression, or "*". Add "]" after it.');
  cursor.leave(outer);
  return key;
}

/** `.*` applies only the dotted steps to each element; an index after them applies to the resulting list. */
function legacySplatSteps(cursor: Cursor, item: Expression): Expression {
  const steps: Step[] = [];
  while (cursor.sees(".")) {
    const dot = cursor.next();
    if (cursor.sees("*")) cursor.fail("Nested splat", 'One ".*" cannot follow another. Write "[*]" for both.');
    steps.push(dotStep(cursor, dot));
  }
  return access(item, steps);
}

function dotStep(cursor: Cursor, dot: Token): Step {
  const token = cursor.peek();
  const text = cursor.textOf(token);
  if (cursor.take("name")) return { kind: "attribute", name: text, range: cursor.rangeFrom(dot) };
  if (token.kind !== "number") {
    cursor.fail("Missing attribute name", 'A name must follow the dot. For any other key, write ["key"].');
  }
  if (text.includes(".")) {
    cursor.fail("Invalid index", `Two indexes in a row need brackets: write [${text.replaceAll(".", "][")}].`);
  }
  return { kind: "index", key: numberValue(cursor), range: cursor.rangeFrom(dot) };
}

export function numberValue(cursor: Cursor): Value {
  const token = cursor.next();
  const number = parseNumber(cursor.textOf(token));
  if (number !== undefined) return Values.number(number);
  const detail = "This is not a number, or it is out of range. Text such as a version or an address goes in quotes.";
  return fail("Invalid number", detail, cursor.rangeOf(token));
}

function access(source: Expression, steps: readonly Step[]): Expression {
  const last = steps.at(-1);
  if (!last) return source;
  const range = spanning(source.range, last.range);
  if (source.kind === "traversal") return { kind: "traversal", root: source.root, steps, range };
  return { kind: "access", source, steps, range };
}

function splatItem(range: Range): Expression {
  return { kind: "splat-item", range };
}

function splat(source: Expression, each: Expression): Expression {
  return { kind: "splat", source, each, range: spanning(source.range, each.range) };
}
