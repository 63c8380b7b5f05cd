import { defineProvider } from "./define/definition.ts";
import { durationParse, rfc3339Parse, unixTimestampParse } from "./time/functions.ts";
import { offset } from "./time/offset.ts";
import { rotating } from "./time/rotating.ts";
import { sleep } from "./time/sleep.ts";
import { staticTime } from "./time/static.ts";

export const provider = () =>
  defineProvider({
    resources: { time_offset: offset, time_rotating: rotating, time_sleep: sleep, time_static: staticTime },
    functions: { duration_parse: durationParse, rfc3339_parse: rfc3339Parse, unix_timestamp_parse: unixTimestampParse },
  });
