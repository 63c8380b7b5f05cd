// RFC 3339 timestamps and Go's durations, to the nanosecond.
import { refuse } from "./refusal.ts";

export interface Timestamp {
  /** Since 1970 in UTC. */
  readonly nanoseconds: bigint;
  /** Minutes east of UTC. */
  readonly offset: number;
}

const SECOND = 1_000_000_000n;

const SYNTAX = {
  strict: /^(\d{4})-(\d\d)-(\d\d)T(\d\d):([0-5]\d):([0-5]\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/,
  lenient: /^(\d{4})-(\d\d)-(\d\d)T(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/,
};

/** The peers' timecmp is lenient, where formatdate and timeadd are strict. */
export function parseTimestamp(text: string, parameter: string, syntax: keyof typeof SYNTAX): Timestamp {
  const parts = SYNTAX[syntax].exec(text);
  if (!parts) refuse(parameter, 'must be an RFC 3339 timestamp, such as "2030-01-31T23:59:00Z"');
  const [, year, month, day, hour, minute, second, fraction = "", sign, offsetHours = 0, offsetMinutes = 0] = parts;
  const offset = (sign === "-" ? -1 : 1) * (Number(offsetHours) * 60 + Number(offsetMinutes));
  const time = timestampOf([year, month, day, hour, minute, second].map(Number), fraction, offset);
  return time ?? refuse(parameter, "names a day or an hour that does not exist");
}

/** From year, month, day, hour, minute and second. Undefined if the calendar has no such time. */
export function timestampOf(fields: readonly number[], fraction: string, offset: number): Timestamp | undefined {
  const [year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0] = fields;
  const clock = new Date(0);
  clock.setUTCFullYear(year, month - 1, day);
  if (clock.getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || second > 59) return undefined;
  const seconds = clock.setUTCHours(hour, minute - offset, second) / 1000;
  return { nanoseconds: BigInt(seconds) * SECOND + BigInt(fraction.slice(0, 9).padEnd(9, "0")), offset };
}

/** A date whose UTC fields show the timestamp's local time, in whole seconds. */
export function wallClock({ nanoseconds, offset }: Timestamp): Date {
  const seconds = nanoseconds / SECOND - (nanoseconds % SECOND < 0n ? 1n : 0n);
  return new Date((Number(seconds) + offset * 60) * 1000);
}

export function formatTimestamp(time: Timestamp): string {
  const clock = wallClock(time);
  const year = clock.getUTCFullYear();
  const zone = time.offset === 0 ? "Z" : formatOffset(time.offset, ":");
  return `${year < 0 ? "-" : ""}${pad(Math.abs(year), 4)}${clock.toISOString().slice(-20, -5)}${zone}`;
}

export function formatOffset(offset: number, separator: string): string {
  const minutes = Math.abs(offset);
  return `${offset < 0 ? "-" : "+"}${pad(Math.floor(minutes / 60), 2)}${separator}${pad(minutes % 60, 2)}`;
}

export function pad(number: number, width: number): string {
  return String(number).padStart(width, "0");
}

const UNITS: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 6e10,
  h: 3.6e12,
};

export function parseDuration(text: string, parameter: string): bigint {
  return (
    durationOf(text) ??
    refuse(parameter, 'must be numbers with the units ns, us, ms, s, m or h, such as "1h30m", and under 292 years')
  );
}

/** In nanoseconds, within 64 bits. Undefined if the text is no such duration. */
export function durationOf(text: string): bigint | undefined {
  const terms = text.replace(/^[+-]/, "");
  if (terms === "0") return 0n;
  let total = 0n;
  let read = 0;
  for (const [term, whole, fraction = "", unit] of terms.matchAll(/(?=\.?\d)(\d*)(?:\.(\d*))?([nuµμm]?s|m|h)/gy)) {
    const size = UNITS[unit!]!;
    const digits = fraction.slice(0, 18);
    total += BigInt(whole!) * BigInt(size) + BigInt(Math.trunc(Number(digits) * (size / 10 ** digits.length)));
    read += term.length;
  }
  const signed = text.startsWith("-") ? -total : total;
  return read > 0 && read === terms.length && BigInt.asIntN(64, signed) === signed ? signed : undefined;
}
