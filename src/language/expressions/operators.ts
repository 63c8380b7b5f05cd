import { diagnosticsOf } from "../../diagnostics/diagnostic.ts";
import type { Binary, BinaryOperator, Expression, Unary } from "../../syntax/tree.ts";
import { Values } from "../../values/construct.ts";
import { equals } from "../../values/equality.ts";
import { LimitError } from "../../values/limit.ts";
import { mark } from "../../values/marks.ts";
import { negate } from "../../values/number.ts";
import { type Type, Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { calculate, isBelow } from "./arithmetic.ts";
import type { Context } from "./context.ts";

type NumberOperator = Exclude<BinaryOperator, "&&" | "||" | "==" | "!=">;

const INVALID = "Invalid operand";

export function evaluateUnary(context: Context, node: Unary): Value {
  const start = context.problems.length;
  const type = node.operator === "-" ? Types.number : Types.bool;
  const operand = requireOperand(context, context.evaluate(node.operand), type, node.operand, node.operator);
  if (!operand || context.problems.length > start) return Values.unknown(type);
  if (operand.kind === "number") return mark(Values.numberAt(negate(operand.value), operand.precision), operand.marks);
  return not(operand, type);
}

function not(operand: Value, type: Type = Types.bool): Value {
  return mark(operand.kind === "bool" ? Values.bool(!operand.value) : notNull(type), operand.marks);
}

export function evaluateBinary(context: Context, node: Binary): Value {
  const { operator } = node;
  if (operator === "&&" || operator === "||") return evaluateLogic(context, node);
  const start = context.problems.length;
  const left = context.evaluate(node.left);
  const right = context.evaluate(node.right);
  if (operator === "==" || operator === "!=") {
    if (context.problems.length > start) return Values.unknown(Types.bool);
    return operator === "==" ? equals(left, right) : not(equals(left, right));
  }
  const a = requireOperand(context, left, Types.number, node.left, operator);
  const b = requireOperand(context, right, Types.number, node.right, operator);
  if (!a || !b || context.problems.length > start) return Values.unknown(resultType(operator));
  try {
    return mark(applyToNumbers(operator, a, b), a.marks | b.marks);
  } catch (caught) {
    if (caught instanceof LimitError) throw caught;
    const diagnostics = diagnosticsOf(caught);
    context.report(() => diagnostics.map((diagnostic) => ({ ...diagnostic, range: node.range })), node);
    return Values.unknown(Types.number);
  }
}

function applyToNumbers(operator: NumberOperator, a: Value, b: Value): Value {
  switch (operator) {
    case "<":
    case "<=":
      return boolOrUnknown(isBelow(a, b, operator === "<="));
    case ">":
    case ">=":
      return boolOrUnknown(isBelow(b, a, operator === ">="));
    default:
      return a.kind === "number" && b.kind === "number" ? calculate(operator, a, b) : notNull(Types.number);
  }
}

function resultType(operator: NumberOperator): Type {
  return operator[0] === "<" || operator[0] === ">" ? Types.bool : Types.number;
}

/**
 * Both sides are always evaluated, since the types and marks of both count. A side that decides the result, or that may
 * yet do so, discards the problems of the other. Where they look for such a side, the peers take null for false.
 */
function evaluateLogic(context: Context, node: Binary): Value {
  const { problems } = context;
  const start = problems.length;
  const givenLeft = context.evaluate(node.left);
  const middle = problems.length;
  const givenRight = context.evaluate(node.right);
  const left = convertOperand(context, givenLeft, node.left, node.operator);
  const right = convertOperand(context, givenRight, node.right, node.operator);
  if (!left || !right) return Values.unknown(Types.bool);

  const decisive = node.operator === "||";
  const [a, b] = [truthOf(left), truthOf(right)];
  const marks = left.marks | right.marks;
  if (a === decisive || (a === undefined && b !== decisive && (b !== undefined || middle === start))) {
    problems.length = middle;
    return mark(boolOrUnknown(a), marks);
  }
  if (b === decisive || (b === undefined && a !== undefined)) {
    problems.splice(start, middle - start);
    return mark(boolOrUnknown(b), marks);
  }
  requireOperand(context, left, Types.bool, node.left, node.operator);
  requireOperand(context, right, Types.bool, node.right, node.operator);
  return problems.length > start ? Values.unknown(Types.bool) : mark(Values.bool(!decisive), marks);
}

function truthOf(value: Value): boolean | undefined {
  return value.kind === "unknown" ? undefined : value.kind === "bool" && value.value;
}

function convertOperand(context: Context, value: Value, node: Expression, operator: string): Value | undefined {
  return value.kind === "bool"
    ? value
    : context.convert(value, Types.bool, node, INVALID, `This operand of ${operator}`);
}

function requireOperand(context: Context, value: Value, type: Type, node: Expression, operator: string) {
  return value.kind === type.kind ? value : context.require(value, type, node, INVALID, `This operand of ${operator}`);
}

function boolOrUnknown(truth: boolean | undefined): Value {
  return truth === undefined ? notNull(Types.bool) : Values.bool(truth);
}

function notNull(type: Type): Value {
  return Values.unknown(type, { notNull: true });
}
