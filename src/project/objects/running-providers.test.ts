import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Values } from "../../values/construct.ts";
import { RunningProviders } from "./running-providers.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** `use` configures a provider with a setting, and gives its number. The setting "bad" is refused. */
function setUp() {
  const closed = [];
  let started = 0;
  const start = (number = ++started) => ({
    number,
    configure: async ({ value }) => ({ diagnostics: value === "bad" ? [{ severity: "error" }] : [] }),
    close: async () => closed.push(number),
  });
  const running = new RunningProviders(new Map([["a/p", { start }]]));
  const use = (key, setting, hold?) =>
    running.use(key, async (pool) => {
      const config = Values.string(setting);
      const provider = await pool.configured({ namespace: "a", type: "p" }, key, config, (one) =>
        one.configure(config),
      );
      await hold;
      return provider.number;
    });
  return { use, closed };
}

test("a provider that could not be set up is replaced after a pause, and other aliases keep theirs", async () => {
  const { use, closed } = setUp();
  expect([await use("one", "good"), await use("two", "bad"), await use("two", "bad")]).toEqual([1, 2, 2]);
  vi.advanceTimersByTime(3000);
  expect([await use("one", "good"), await use("two", "bad"), closed]).toEqual([1, 3, [2]]);
});

test("providers whose settings have changed are ended, once their work is done", async () => {
  const { use, closed } = setUp();
  let finish;
  const slow = use("one", "old", new Promise((resolve) => (finish = resolve)));
  await use("one", "new");
  vi.advanceTimersByTime(3000);
  expect([await use("one", "new"), closed]).toEqual([3, []]);
  finish();
  await slow;
  expect(closed).toEqual([1, 2]);
});
