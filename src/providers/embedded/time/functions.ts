import { formatTimestamp, type Timestamp, wallClock } from "../../../language/functions/timestamp.ts";
import { defineFunction } from "../define/definition.ts";
import { Shapes } from "../define/shapes.ts";
import { atSecond, nanosecondsOf, partsOf, timeOf } from "./calendar.ts";

const { integer, int64, number, string } = Shapes;
const DAY_MS = 86_400_000;

const CALENDAR = {
  year: integer,
  month: integer,
  day: integer,
  hour: integer,
  minute: integer,
  second: integer,
  year_day: integer,
  month_name: string,
  weekday: integer,
  weekday_name: string,
  iso_year: integer,
  iso_week: integer,
};

export const rfc3339Parse = defineFunction({
  description: "Splits an RFC 3339 timestamp into its parts.",
  params: { timestamp: { shape: string } },
  returns: Shapes.object({ ...CALENDAR, unix: integer }),
  run: ({ timestamp }) => calendarOf(timeOf(timestamp, "timestamp")),
});

export const unixTimestampParse = defineFunction({
  description: "Splits a count of seconds since 1970 into the parts of that time in UTC.",
  params: { unix_timestamp: { shape: int64 } },
  returns: Shapes.object({ ...CALENDAR, rfc3339: string }),
  run({ unix_timestamp }) {
    const time = atSecond(Number(unix_timestamp));
    return { ...calendarOf(time), rfc3339: formatTimestamp(time) };
  },
});

export const durationParse = defineFunction({
  description: 'Gives a duration, such as "1h30m", in each unit.',
  params: { duration: { shape: string } },
  returns: Shapes.object({
    hours: number,
    minutes: number,
    seconds: number,
    milliseconds: int64,
    microseconds: int64,
    nanoseconds: int64,
  }),
  run({ duration }) {
    const nanoseconds = nanosecondsOf(duration, "duration");
    // The whole part is taken first, since the nanoseconds may not fit in a double.
    const inUnits = (size: bigint) => Number(nanoseconds / size) + Number(nanoseconds % size) / Number(size);
    return {
      hours: inUnits(3_600_000_000_000n),
      minutes: inUnits(60_000_000_000n),
      seconds: inUnits(1_000_000_000n),
      milliseconds: nanoseconds / 1_000_000n,
      microseconds: nanoseconds / 1000n,
      nanoseconds,
    };
  },
});

function calendarOf(time: Timestamp) {
  const clock = wallClock(time);
  // An ISO week belongs to the year of its Thursday.
  const thursday = new Date(clock.getTime() + (4 - (clock.getUTCDay() || 7)) * DAY_MS);
  return {
    ...partsOf(time),
    year_day: dayOfYear(clock),
    month_name: clock.toLocaleString("en-US", { month: "long", timeZone: "UTC" }),
    weekday: clock.getUTCDay(),
    weekday_name: clock.toLocaleString("en-US", { weekday: "long", timeZone: "UTC" }),
    iso_year: thursday.getUTCFullYear(),
    iso_week: Math.ceil(dayOfYear(thursday) / 7),
  };
}

function dayOfYear(clock: Date): number {
  return (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY_MS + 1;
}
