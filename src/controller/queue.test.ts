import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Queue } from "./queue.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

function open(work, settings = {}) {
  const starts = [];
  const record = async (key) => (starts.push(`${key}@${Date.now() / 1000}`), work(key));
  const queue = new Queue({ parallelism: 1, resyncMs: 600_000, work: record, ...settings });
  queue.open();
  return { queue, starts };
}

const taking = (ms, verdict) => new Promise((resolve) => setTimeout(resolve, ms, verdict));

test("failures back off to two minutes, and a change is tried at once", async () => {
  const { queue, starts } = open(() => "failed");
  queue.add("a");
  await vi.advanceTimersByTimeAsync(400_000);
  queue.add("a");
  await vi.advanceTimersByTimeAsync(1000);
  expect(starts).toEqual([0, 1, 3, 7, 15, 31, 63, 127, 247, 367, 400, 401].map((second) => `a@${second}`));
});

test("what is settled comes back at each resync, and what is gone does not", async () => {
  const { queue, starts } = open((key) => key);
  queue.add("settled");
  queue.add("gone");
  await vi.advanceTimersByTimeAsync(1_300_000);
  expect(starts).toEqual(["settled@0", "gone@0", "settled@600", "settled@1200"]);
});

test("changes during a run bring one more run, after it", async () => {
  const { queue, starts } = open(() => taking(2000, "gone"), { parallelism: 5 });
  for (let i = 0; i < 3; i++) queue.add("a");
  await vi.advanceTimersByTimeAsync(10_000);
  expect(starts).toEqual(["a@0", "a@2"]);
});

test("work that hangs gives its place up", async () => {
  const { queue, starts } = open((key) => (key === "hung" ? new Promise(() => {}) : "gone"));
  queue.add("hung");
  queue.add("b");
  await vi.advanceTimersByTimeAsync(10_000);
  expect(starts).toEqual(["hung@0", "b@5"]);
});

test("a change goes before resyncs that are due", async () => {
  const { queue, starts } = open(() => taking(2000, "settled"), { resyncMs: 1000 });
  queue.add("a");
  queue.add("b");
  await vi.advanceTimersByTimeAsync(3500);
  queue.add("new");
  await vi.advanceTimersByTimeAsync(3000);
  expect(starts).toEqual(["a@0", "b@2", "new@4", "a@6"]);
});
