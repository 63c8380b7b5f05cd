import { isMapping, isSequence, normalize, Values } from "./construct.ts";
import { mark } from "./marks.ts";
import { compareNumbers, type Num, sameNumber } from "./number.ts";
import { conformsTo, isCollectionType, sameType } from "./type-relations.ts";
import type { Type } from "./types.ts";
import type { Bound, Refinements, UnknownValue, Value } from "./value.ts";

/** Characters that the peers trust not to merge with whatever follows them. */
const ENDS_CLUSTER = /[-_:;/\\,.(){}[\]|?!~ \t@#$%^&*+"']/;
const ENDS_IN_TWO_CLUSTERS = /(?:^|[ -~])[\n -~]$/;

/** An unknown with these refinements, or the one value, or the list of unknowns, that they leave. */
export function refined(type: Type, refinements: Refinements): Value {
  const { notNull, lower, upper, minLength = 0, maxLength } = refinements;
  if (notNull && lower?.inclusive && upper?.inclusive && sameNumber(lower.value, upper.value)) {
    return Values.number(lower.value);
  }
  if (notNull && minLength === maxLength && isCollectionType(type)) {
    const items = Array<Value>(minLength).fill(Values.unknown(type.element));
    if (type.kind === "list") return Values.list(type.element, items);
    if (type.kind === "set" && minLength <= 1) return Values.set(type.element, items);
    if (minLength === 0) return Values.map(type.element, new Map());
  }
  return Values.unknown(type, refinements);
}

/** The same value, known not to be null if it is unknown. */
export function refineNotNull(value: Value): Value {
  if (value.kind !== "unknown" || value.refinements.notNull) return value;
  return mark(refined(value.type, { ...value.refinements, notNull: true }), value.marks);
}

export function isNeverNull(value: Value): boolean {
  return value.kind === "unknown" ? value.refinements.notNull === true : value.kind !== "null";
}

/** The part of a string's known start that stays as it is whatever follows, say a combining accent. */
export function safePrefix(start: string): string {
  const text = normalize(start);
  if (text === "") return text;
  const last = ENDS_IN_TWO_CLUSTERS.test(text.slice(-2))
    ? text.length - 1
    : new Intl.Segmenter().segment(text).containing(text.length - 1)!.index;
  return last === text.length - 1 && ENDS_CLUSTER.test(text[last]!) ? text : text.slice(0, last);
}

/** How many elements a collection, known or not, may turn out to have. `max` may be Infinity. */
export function lengthRange(value: Value): { readonly min: number; readonly max: number } {
  if (isMapping(value)) return { min: value.entries.size, max: value.entries.size };
  if (isSequence(value)) {
    const max = value.items.length;
    // Unknown elements of a set may turn out to be equal to others.
    return { min: value.kind === "set" && value.hasUnknown ? 1 : max, max };
  }
  const { minLength = 0, maxLength = Infinity } = value.kind === "unknown" ? value.refinements : {};
  return { min: minLength, max: maxLength };
}

/** The bounds of a number, known or not. */
export function numberRange(value: Value): Pick<Refinements, "lower" | "upper"> {
  if (value.kind !== "number") return value.kind === "unknown" ? value.refinements : {};
  const bound = { value: value.value, inclusive: true };
  return { lower: bound, upper: bound };
}

/** Whether the unknown could turn out to be this value. */
export function mayBe({ type, refinements }: UnknownValue, value: Value): boolean {
  if (value.kind === "null") return !refinements.notNull;
  if (value.type.kind === "dynamic") return true;
  if (!conformsTo(value.type, type)) return false;
  const { prefix = "", lower, upper, minLength = 0, maxLength = Infinity } = refinements;
  if (value.kind === "string") return value.value.startsWith(prefix);
  if (value.kind === "number") return isWithin(value.value, lower, 1) && isWithin(value.value, upper, -1);
  const { min, max } = lengthRange(value);
  return max >= minLength && min <= maxLength;
}

function isWithin(n: Num, bound: Bound | undefined, side: 1 | -1): boolean {
  return !bound || compareNumbers(n, bound.value) === side || (bound.inclusive && sameNumber(n, bound.value));
}

/** What is known about a value of this type that will be one of the two. */
export function eitherOf(a: Value, b: Value, type: Type): Value {
  if (a.kind === "null" && b.kind === "null") return Values.null(type);
  const notNull = isNeverNull(a) && isNeverNull(b);
  if (a.type.kind === "number" && b.type.kind === "number") {
    const [left, right] = [numberRange(a), numberRange(b)];
    const [lower, upper] = [looser(left.lower, right.lower, -1), looser(left.upper, right.upper, 1)];
    return refined(type, { notNull, lower, upper });
  }
  if (!isCollectionType(type) || !sameType(a.type, b.type)) return Values.unknown(type, { notNull });
  const [left, right] = [lengthRange(a), lengthRange(b)];
  return refined(type, { notNull, ...lengthBetween(Math.min(left.min, right.min), Math.max(left.max, right.max)) });
}

export function lengthBetween(min: number, max: number): Refinements {
  return { minLength: min === 0 ? undefined : min, maxLength: max === Infinity ? undefined : max };
}

function looser(a: Bound | undefined, b: Bound | undefined, side: 1 | -1): Bound | undefined {
  if (!a || !b) return undefined;
  const order = compareNumbers(a.value, b.value);
  return order === side || (order === 0 && a.inclusive) ? a : b;
}
