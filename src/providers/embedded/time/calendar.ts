// Times to the second, each on the clock of its own zone.
import {
  formatTimestamp,
  durationOf,
  parseTimestamp,
  type Timestamp,
  wallClock,
} from "../../../language/functions/timestamp.ts";
import { Refusal } from "../../../language/functions/refusal.ts";
import { ProviderError } from "../define/provider-error.ts";
import { needsPlugin } from "../rules.ts";

export type Unit = "years" | "months" | "days" | "hours" | "minutes" | "seconds";

const SECOND = 1_000_000_000n;
const SECONDS_IN = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };
/** A Date reaches a little further. */
const FARTHEST_SECOND = 8e12;

export function atSecond(unix: number, offset = 0): Timestamp {
  if (Math.abs(unix) <= FARTHEST_SECOND) return { nanoseconds: BigInt(unix) * SECOND, offset };
  throw needsPlugin("Its calendar ends 250,000 years from now, either way");
}

export function now(): string {
  return formatTimestamp(atSecond(Math.floor(Date.now() / 1000)));
}

export function timeOf(text: string, name: string): Timestamp {
  try {
    return parseTimestamp(text, name, "lenient");
  } catch (caught) {
    if (!(caught instanceof Refusal)) throw caught;
    throw new ProviderError("Invalid time", `"${name}" ${caught.problem}.`, name);
  }
}

/** The same time as the plugin writes it: without a fraction, and with "Z" for UTC. */
export function rewritten(text: string, name: string): string {
  return formatTimestamp(timeOf(text, name));
}

/** In nanoseconds. */
export function nanosecondsOf(text: string, name: string): bigint {
  const nanoseconds = durationOf(text);
  if (nanoseconds !== undefined) return nanoseconds;
  const detail = `"${name}" must be numbers with the units ns, us, ms, s, m or h, such as "1h30m", below 292 years.`;
  throw new ProviderError("Invalid duration", detail, name);
}

/** A day that the month lacks runs on into the next one. */
export function later(time: Timestamp, count: number, unit: Unit): Timestamp {
  if (unit !== "years" && unit !== "months") return atSecond(unixOf(time) + count * SECONDS_IN[unit], time.offset);
  const clock = wallClock(time);
  clock.setUTCMonth(clock.getUTCMonth() + (unit === "years" ? 12 * count : count));
  return atSecond(clock.getTime() / 1000 - time.offset * 60, time.offset);
}

export function partsOf(time: Timestamp) {
  const clock = wallClock(time);
  return {
    year: clock.getUTCFullYear(),
    month: clock.getUTCMonth() + 1,
    day: clock.getUTCDate(),
    hour: clock.getUTCHours(),
    minute: clock.getUTCMinutes(),
    second: clock.getUTCSeconds(),
    unix: unixOf(time),
  };
}

function unixOf(time: Timestamp): number {
  return wallClock(time).getTime() / 1000 - time.offset * 60;
}
