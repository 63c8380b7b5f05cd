import { expect, test } from "vitest";
import { openLog } from "./log.ts";

test.each([
  ['{"@level":"warn","@message":"Slow","@timestamp":"t","tries":2}', "[WARN]  provider.a/b: Slow tries=2\n"],
  ['{"@level":"trace","@message":"Fine"}', ""],
  ["2026/01/02 03:04:05 [ERROR] Broken", "[ERROR] provider.a/b: 2026/01/02 03:04:05 [ERROR] Broken\n"],
  ["plain \x1b[2J", "[DEBUG] provider.a/b: plain \\x1b[2J\n"],
])("a plugin's line %j is logged at its own level", (line, logged) => {
  let text = "";
  const stderr = { write: (more) => (text += more) };
  using log = openLog({ dir: ".", env: { TF_LOG_PROVIDER: "debug" }, command: "plan", stderr });
  log.record({ type: "provider-log", provider: "a/b", line });
  expect(text.replace(/^\S+ /, "")).toBe(logged);
});
