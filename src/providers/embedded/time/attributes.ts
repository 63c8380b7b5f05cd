// The attributes that the time resources share.
import { UNKNOWN, type Unknown } from "../define/definition.ts";
import { Shapes } from "../define/shapes.ts";
import { invalidId, wholeNumber } from "../rules.ts";
import { timeOf } from "./calendar.ts";

export const triggers = {
  shape: Shapes.map(Shapes.string),
  optional: true,
  forcesReplacement: true,
  description: "Values whose change replaces the resource.",
} as const;

/** A time that is the provider's to choose when it is not set. */
export const moment = (name: string, description: string) =>
  ({
    shape: Shapes.string,
    optional: true,
    computed: true,
    description,
    check: (text: string) => void timeOf(text, name),
  }) as const;

const part = (description: string) => ({ shape: Shapes.integer, computed: true, description }) as const;

export const PARTS = {
  year: part("The year."),
  month: part("The month, from 1."),
  day: part("The day of the month."),
  hour: part("The hour."),
  minute: part("The minute."),
  second: part("The second."),
  unix: part("The seconds since 1970 began in UTC."),
};

export function allKnown<T extends object>(draft: T, names: readonly (keyof T)[]) {
  return names.some((name) => draft[name] === UNKNOWN)
    ? undefined
    : (draft as { [N in keyof T]: Exclude<T[N], Unknown> });
}

/** The counts that follow the time in an import id. An empty one is not set. */
export function importedCounts<Name extends string>(texts: readonly string[], names: readonly Name[], form: string) {
  const counts = texts.map((text) => (text === "" ? null : Number(wholeNumber(text))));
  if (counts.length !== names.length || counts.includes(NaN) || counts.every((count) => count === null)) {
    throw invalidId(`${form}, with at least one of the numbers`);
  }
  return Object.fromEntries(names.map((name, i) => [name, counts[i]])) as Record<Name, number | null>;
}
