import { expect, test } from "vitest";
import { twinsOf } from "../../../test/providers/twins.ts";

const twins = twinsOf("time");
const { resource, same } = twins;

const PAST = "2020-01-31T10:20:30Z";
const ZONED = "2096-02-29T23:20:30.5-05:00";
const FUTURE = "2100-01-31T23:20:30+02:00";
const TIMES = [PAST, ZONED, "2020-01-31T10:20:30+00:00", "0001-01-01T00:00:00Z", "2020-01-31T1:20:30,5Z"];
const NOT_TIMES = ["2021-02-29T00:00:00Z", "2020-01-31", "2020-01-31t10:20:30z", "2020-01-31T10:20:60Z", ""];
const TRIGGERS = [{}, { a: "1" }, { a: "?" }];

/** Engines refuse the plugin's other changes: it takes an unknown argument for zero, and drops a time's fraction. */
const plannedSoundly = (config) => !Object.values(config).some((value) => value === "?" || value === ZONED);

resource("time_static", {
  configs: [
    {},
    ...[...TIMES, ...NOT_TIMES, "?"].map((rfc3339) => ({ rfc3339 })),
    ...TRIGGERS.flatMap((triggers) => [{ triggers }, { triggers, rfc3339: PAST }]),
  ],
  imports: [...TIMES, ...NOT_TIMES],
});

const OFFSETS = [
  { offset_days: 1 },
  {},
  { offset_days: 0 },
  { offset_days: "?" },
  { offset_years: 1 },
  { offset_months: -11, offset_seconds: 7200 },
  { offset_years: 1, offset_months: 1, offset_days: 1, offset_hours: 2, offset_minutes: -3 },
  { offset_days: 1, triggers: { a: "1" } },
];

resource("time_offset", {
  configs: [undefined, FUTURE, ZONED, "?", "x"].flatMap((base_rfc3339) =>
    OFFSETS.map((offsets) => ({ ...offsets, ...(base_rfc3339 && { base_rfc3339 }) })),
  ),
  planned: plannedSoundly,
  imports: [`${ZONED},1,,0,,,3`, `${PAST},0,1,1,0,0,0`, `${PAST},,,,,,`, `${PAST},1`, `${PAST},x,,,,,`, "x,1,,,,,"],
});

const ROTATIONS = [
  { rotation_days: 1 },
  {},
  { rotation_days: 0 },
  { rotation_days: "?" },
  { rotation_days: 1, rotation_hours: 2 },
  { rotation_hours: 1, rotation_minutes: 2 },
  { rotation_months: 1, rotation_minutes: 2 },
  { rotation_months: 1, rotation_years: 1 },
  { rotation_rfc3339: FUTURE },
  { rotation_rfc3339: PAST },
  { rotation_rfc3339: FUTURE, rotation_months: 1 },
  { rotation_days: 1, triggers: { a: "1" } },
];

resource("time_rotating", {
  configs: [undefined, PAST, ZONED, "?"].flatMap((rfc3339) =>
    ROTATIONS.map((rotation) => ({ ...rotation, ...(rfc3339 && { rfc3339 }) })),
  ),
  planned: plannedSoundly,
  imports: [`${ZONED},${FUTURE}`, `${ZONED},1,0,,,3`, `${PAST},0,0,0,0,0`, `${PAST},,,,,`, `${PAST},`, PAST, "x,x"],
});

test.each([
  ["time_offset", { base_rfc3339: PAST, offset_days: 1 }, "offset_days"],
  ["time_rotating", { rfc3339: ZONED, rotation_days: 1 }, "rotation_days"],
])("%s leaves its result unknown while an argument is", async (type, config, argument) => {
  const { value } = await twins.ours.create(type, config);
  expect(await twins.ours.plan(type, value, { ...config, [argument]: "?" })).toMatchObject({
    value: { day: "?", unix: "?" },
    replace: [],
  });
});

resource("time_sleep", {
  configs: [
    ...["1ms", "0.002s", "0m", "0h", "?", "1h1m", "1", "1us", "-1s", ".5s"].map((text) => ({ create_duration: text })),
    ...TRIGGERS.map((triggers) => ({ destroy_duration: "1ms", triggers })),
    {},
  ],
  imports: ["1ms,", ",1h1m", "0,0", ",", "x,", "1s"],
});

test.each([...TIMES, ...NOT_TIMES, "2021-01-03T00:00:00Z", "2024-12-30T00:00:00+14:00", "9999-12-31T23:59:59-23:59"])(
  "rfc3339_parse(%j) agrees",
  async (text) => void (await same(text, (it) => it.call("rfc3339_parse", text))),
);

test.each([0, -1, 951_782_400, 1e12, -1e12, 1.5])("unix_timestamp_parse(%d) agrees", async (seconds) => {
  await same(seconds, (it) => it.call("unix_timestamp_parse", seconds));
});

test.each(["0", "1h0.1234567s", "-1.5µs", "2562047h47m16.854775807s", "2562048h", "1d", "1", ""])(
  "duration_parse(%j) agrees",
  async (text) => void (await same(text, (it) => it.call("duration_parse", text))),
);
