import { isSequence, Values } from "../../values/construct.ts";
import * as numbers from "../../values/number.ts";
import { compareNumbers, fromBigInt, isInfinite, isNegative, type Num, negate, toDouble } from "../../values/number.ts";
import { Types } from "../../values/types.ts";
import type { NumberValue } from "../../values/value.ts";
import { calculate } from "../expressions/arithmetic.ts";
import { defineFunction } from "./define.ts";
import { naturalLog, power } from "./double-math.ts";
import { integer, preciseNumber } from "./params.ts";
import { convertArgument, refuse, refuseCall, refuseOverLimit, refuseType } from "./refusal.ts";

export const abs = defineFunction({
  description: "Gives a number without its sign.",
  params: { number: preciseNumber },
  returns: Types.number,
  run: ({ number }) => (isNegative(number.value) ? Values.numberAt(negate(number.value), number.precision) : number),
});

export const ceil = defineFunction({
  description: "Rounds a number up to a whole number.",
  params: { number: preciseNumber },
  returns: Types.number,
  run: ({ number }) => Values.numberAt(numbers.ceil(number.value), number.precision),
});

export const floor = defineFunction({
  description: "Rounds a number down to a whole number.",
  params: { number: preciseNumber },
  returns: Types.number,
  run: ({ number }) => Values.numberAt(numbers.floor(number.value), number.precision),
});

export const log = defineFunction({
  description: "Gives the logarithm of a number in a base, with the precision of a 64-bit float.",
  params: { number: Types.number, base: Types.number },
  returns: Types.number,
  run: ({ number, base }) => realResult(naturalLog(asDouble(number, "number")) / naturalLog(asDouble(base, "base"))),
});

export const pow = defineFunction({
  description: "Raises a number to a power, with the precision of a 64-bit float.",
  params: { number: Types.number, exponent: Types.number },
  returns: Types.number,
  run: ({ number, exponent }) => realResult(power(asDouble(number, "number"), asDouble(exponent, "exponent"))),
});

function asDouble(number: Num, parameter: string): number {
  const double = toDouble(number);
  return Number.isFinite(double) || isInfinite(number) ? double : refuse(parameter, "is too large for a 64-bit float");
}

function realResult(double: number) {
  return Number.isNaN(double) ? refuseCall("has no result among the real numbers") : Values.double(double);
}

function extreme(description: string, direction: 1 | -1) {
  return defineFunction({
    description,
    params: {},
    variadic: { numbers: preciseNumber },
    returns: Types.number,
    run({ numbers }) {
      if (numbers.length === 0) refuseCall("needs at least one number");
      return numbers.reduce((best, next) => (compareNumbers(next.value, best.value) * direction > 0 ? next : best));
    },
  });
}

export const max = extreme("Gives the greatest of its arguments.", 1);
export const min = extreme("Gives the least of its arguments.", -1);

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** Reading costs the square of the length. */
const MOST_DIGITS = 10_000;

export const parseint = defineFunction({
  description: "Reads a whole number written in a base from 2 to 62. Above base 36, capitals follow the small letters.",
  params: { text: Types.dynamic, base: integer },
  returns: Types.number,
  run({ text, base }) {
    if (text.kind !== "string") refuseType("text", "a string", text);
    if (base < 2 || base > DIGITS.length) refuse("base", `must be between 2 and ${DIGITS.length}`);
    const problem = "must be only digits of that base, after an optional sign";
    const [, sign, digits = ""] = /^([+-]?)([0-9a-zA-Z]+)$/.exec(text.value) ?? refuse("text", problem);
    if (digits.length > MOST_DIGITS) refuseOverLimit(`reads more than ${MOST_DIGITS} digits, the limit`);
    let whole = 0n;
    for (const char of base > 36 ? digits : digits.toLowerCase()) {
      const digit = DIGITS.indexOf(char);
      if (digit >= base) refuse("text", problem);
      whole = whole * BigInt(base) + BigInt(digit);
    }
    return Values.integer(fromBigInt(sign === "-" ? -whole : whole));
  },
});

export const signum = defineFunction({
  description: "Gives -1, 0 or 1, by the sign of a whole number.",
  params: { number: integer },
  returns: Types.number,
  run: ({ number }) => Math.sign(number),
});

export const sum = defineFunction({
  description: "Adds up the numbers of a list, set or tuple, which must not be empty.",
  params: { list: Types.dynamic },
  returns: Types.number,
  run({ list }) {
    if (!isSequence(list)) refuseType("list", "a list, a set or a tuple", list);
    if (list.items.length === 0) refuse("list", "must not be empty. Use concat([0], ...) if it may be");
    if (list.hasUnknown) return Values.unknown(Types.number);
    const terms = list.items.map((item) => {
      const term = convertArgument("list", item, Types.number);
      return term.kind === "number" ? term : refuse("list", "must not hold a null");
    });
    const infinities = terms.map(({ value }) => value).filter(isInfinite);
    if (infinities.some((term) => compareNumbers(term, infinities[0]!) !== 0)) {
      refuse("list", "holds opposite infinities, which have no sum");
    }
    return terms.reduce((total, term) => calculate("+", total, term) as NumberValue);
  },
});
