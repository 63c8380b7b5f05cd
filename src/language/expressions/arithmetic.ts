import { Values } from "../../values/construct.ts";
import { equals } from "../../values/equality.ts";
import { add, compareNumbers, divide, modulo, multiply, sameNumber, subtract } from "../../values/number.ts";
import { numberRange } from "../../values/refinements.ts";
import type { NumberValue, Value } from "../../values/value.ts";

const OPERATIONS = { "+": add, "-": subtract, "*": multiply, "/": divide };

/** Throws a DiagnosticError without a range. */
export function calculate(operator: "+" | "-" | "*" | "/" | "%", a: NumberValue, b: NumberValue): NumberValue {
  if (operator === "%") return Values.numberAt(modulo(a.value, b.value, a.precision, b.precision), a.precision);
  const precision = Math.max(a.precision, b.precision);
  return Values.numberAt(OPERATIONS[operator](a.value, b.value, precision), precision);
}

/** Whether `a` is below `b`, or undefined if that is not known yet. */
export function isBelow(a: Value, b: Value, orEqual: boolean): boolean | undefined {
  if (a.kind === "number" && b.kind === "number") {
    return compareNumbers(a.value, b.value) < 0 || (orEqual && sameNumber(a.value, b.value));
  }
  const [left, right] = [numberRange(a), numberRange(b)];
  if (left.upper && right.lower && compareNumbers(left.upper.value, right.lower.value) < 0) return true;
  if (!left.lower || !right.upper || compareNumbers(left.lower.value, right.upper.value) <= 0) return undefined;
  return orEqual && equals(a, b).kind === "unknown" ? undefined : false;
}
