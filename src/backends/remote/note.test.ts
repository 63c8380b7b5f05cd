import { expect, test } from "vitest";
import { formatNote, md5Of, parseNote } from "./note.ts";

const NOTE = { serial: 7, resources: 3, who: "zoë@laptop", command: "state mv" };
/** As users' buckets hold it. Every later release must read it. */
const VERSION_1 =
  "v=1&serial=7&resources=3&who=zo%C3%AB%40laptop&command=state+mv&md5=99914b932bd37a50b983c5e7c90ae93b";

test("a note is written and read in version 1", () => {
  expect(formatNote(NOTE, Buffer.from("{}"))).toBe(VERSION_1);
  expect(parseNote(VERSION_1, md5Of("{}"))).toEqual(NOTE);
});

test("a note that is absent, of a later version or about other bytes is none", () => {
  expect(parseNote(undefined)).toBeUndefined();
  expect(parseNote(VERSION_1.replace("v=1", "v=2"))).toBeUndefined();
  expect(parseNote(VERSION_1, md5Of("[]"))).toBeUndefined();
});
