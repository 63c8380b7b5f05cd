import { Values } from "../../values/construct.ts";
import { Types } from "../../values/types.ts";
import { defineFunction } from "./define.ts";
import { refuse } from "./refusal.ts";
import { formatOffset, formatTimestamp, pad, parseDuration, parseTimestamp, wallClock } from "./timestamp.ts";

export const formatdate = defineFunction({
  description:
    "Writes an RFC 3339 timestamp in a format such as `YYYY-MM-DD hh:mm`. Letters that are meant literally go in single quotes.",
  params: { format: Types.string, timestamp: Types.string },
  returns: Types.string,
  run({ format, timestamp }) {
    const time = parseTimestamp(timestamp, "timestamp", "strict");
    const clock = wallClock(time);
    return format.replace(/''|'((?:[^']|'')*)('?)|([A-Za-z])\3*/g, (token, quoted?: string, closing?: string) => {
      if (token === "''") return "'";
      if (closing === "") refuse("format", "has a single quote that is never closed");
      if (quoted !== undefined) return quoted.replaceAll("''", "'");
      const field = FIELDS.get(token);
      return field ? field(clock, time.offset) : refuse("format", UNKNOWN_FIELD);
    });
  },
});

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

type Field = (clock: Date, offset: number) => string;

/** One letter writes the number plainly, and two pad it. */
function numeric(letter: string, read: (clock: Date) => number): [string, Field][] {
  return [1, 2].map((width) => [letter.repeat(width), (clock) => pad(read(clock), width)]);
}

const FIELDS: ReadonlyMap<string, Field> = new Map<string, Field>([
  ["YYYY", (clock) => pad(clock.getUTCFullYear(), 4)],
  ["YY", (clock) => pad(clock.getUTCFullYear() % 100, 2)],
  ["MMMM", (clock) => MONTHS[clock.getUTCMonth()]!],
  ["MMM", (clock) => MONTHS[clock.getUTCMonth()]!.slice(0, 3)],
  ...numeric("M", (clock) => clock.getUTCMonth() + 1),
  ...numeric("D", (clock) => clock.getUTCDate()),
  ["EEEE", (clock) => DAYS[clock.getUTCDay()]!],
  ["EEE", (clock) => DAYS[clock.getUTCDay()]!.slice(0, 3)],
  ...numeric("h", (clock) => clock.getUTCHours()),
  ...numeric("H", (clock) => clock.getUTCHours() % 12 || 12),
  ["AA", (clock) => (clock.getUTCHours() < 12 ? "AM" : "PM")],
  ["aa", (clock) => (clock.getUTCHours() < 12 ? "am" : "pm")],
  ...numeric("m", (clock) => clock.getUTCMinutes()),
  ...numeric("s", (clock) => clock.getUTCSeconds()),
  ["ZZZZZ", (_, offset) => formatOffset(offset, ":")],
  ["ZZZZ", (_, offset) => formatOffset(offset, "")],
  ["ZZZ", (_, offset) => (offset === 0 ? "UTC" : formatOffset(offset, ""))],
  ["Z", (_, offset) => (offset === 0 ? "Z" : formatOffset(offset, ":"))],
]);

const UNKNOWN_FIELD = `has letters that are none of ${[...FIELDS.keys()].join(", ")}. Put literal text in single quotes, as in 'T'`;

export const plantimestamp = defineFunction({
  description: "Gives the time at which the plan was made, in RFC 3339 and UTC.",
  params: {},
  returns: Types.string,
  mayBeNull: true,
  run: (_, { host }) => host.planTime ?? Values.unknown(Types.string),
});

export const timeadd = defineFunction({
  description: "Adds a duration such as `1h30m` or `-10s` to an RFC 3339 timestamp.",
  params: { timestamp: Types.string, duration: Types.string },
  returns: Types.string,
  mayBeNull: true,
  run({ timestamp, duration }) {
    const { nanoseconds, offset } = parseTimestamp(timestamp, "timestamp", "strict");
    return formatTimestamp({ nanoseconds: nanoseconds + parseDuration(duration, "duration"), offset });
  },
});

export const timecmp = defineFunction({
  description: "Gives -1, 0 or 1, as the first RFC 3339 timestamp is before, the same instant as, or after the second.",
  params: { first: Types.string, second: Types.string },
  returns: Types.number,
  run({ first, second }) {
    const instant = (text: string, parameter: string) => parseTimestamp(text, parameter, "lenient").nanoseconds;
    return Math.sign(Number(instant(first, "first") - instant(second, "second")));
  },
});

export const timestamp = defineFunction({
  description: "Gives the present time, in RFC 3339 and UTC. It is unknown until apply.",
  params: {},
  returns: Types.string,
  run: (_, { host, call }) =>
    host.impure(call, () =>
      Values.string(formatTimestamp({ nanoseconds: BigInt(Date.now()) * 1_000_000n, offset: 0 })),
    ),
});
