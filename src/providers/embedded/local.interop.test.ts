import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { twinsOf } from "../../../test/providers/twins.ts";

const twins = twinsOf("local");
const { resource, same } = twins;

beforeAll(() => {
  for (const { dir } of [twins.real, twins.ours]) {
    writeFileSync(join(dir, "binary"), Buffer.from([0xef, 0xbb, 0xbf, 0x61, 0xff, 0x00]));
    writeFileSync(join(dir, "decomposed"), "e\u0301\r\n");
    writeFileSync(join(dir, "tool"), "#!/bin/sh\necho tool\n", { mode: 0o755 });
    mkdirSync(join(dir, "folder"));
  }
});

const configs = [
  { filename: "a", content: "é\n" },
  { filename: "a", content: "" },
  { filename: "a", content: "?" },
  { filename: "?", content: "x" },
  { filename: "deep/er/a", content_base64: "AP\n8=" },
  { filename: "b", source: "binary" },
  { filename: "b", source: "missing" },
  { filename: "folder", content: "x" },
  { filename: "binary/a", content: "x" },
  { filename: "b", content_base64: "AP8" },
  { filename: "b" },
  { content: "x", filename: null },
  { filename: "b", content: "x", source: "binary" },
  { filename: "b", content: "x", source: "?" },
  ...["644", "0644", "?", "1777", "0999", "64", "00644", "+64", "rwx"].map((mode) => {
    return { filename: "c", content: "x", file_permission: mode };
  }),
  { filename: "c", content: "x", directory_permission: "0755" },
  { filename: "c", content: "x", directory_permission: "8" },
];

resource("local_file", { configs: [...configs, { filename: "a", sensitive_content: "s" }], imports: ["a"] });
resource("local_sensitive_file", { configs, imports: ["a"] });

test.each([
  ["local_file", "plain/in/file", {}],
  ["local_sensitive_file", "secret/in/file", {}],
  ["local_file", "modes/in/file", { file_permission: "0640", directory_permission: "750" }],
])("%s at %s has the same bytes and modes, notices a change, and is removed", async (type, filename, modes) => {
  const { real } = await same(filename, async (it) => {
    const path = join(it.dir, filename);
    const { value } = await it.create(type, { filename, source: "binary", ...modes });
    const written = [readFileSync(path), ...[".", "..", "../.."].map((up) => statSync(join(path, up)).mode)];
    writeFileSync(path, "changed");
    const changed = await it.read(type, value);
    await it.apply(type, value, null, null);
    return { written, changed, left: existsSync(path), again: await it.apply(type, value, null, null) };
  });
  expect(real).toMatchObject({ changed: { value: null }, left: false });
});

test.each(["binary", "decomposed", "folder", "missing"])("the data sources read %s alike", async (filename) => {
  await same("plain", (it) => it.data("local_file", { filename }));
  await same("sensitive", (it) => it.data("local_sensitive_file", { filename }));
});

test.each(["folder", "folder/", "binary", "missing", "binary/a", "", "/"])("direxists(%j) agrees", async (path) => {
  await same(path, (it) => it.call("direxists", path));
});

const shell = (script, more) => ({ command: "sh", arguments: ["-c", script], ...more });

test.each([
  shell("true"),
  shell("cat; echo é >&2", { stdin: "in\n" }),
  shell("true", { stdin: "unread".repeat(100_000) }),
  shell("cat binary"),
  shell("echo out; echo bad >&2; exit 3"),
  shell("kill -9 $$"),
  shell('basename "$PWD"', { working_directory: "folder" }),
  shell("true", { working_directory: "missing" }),
  { command: "echo", arguments: ["a b", null, "$HOME;"] },
  { command: "./tool" },
  { command: "./binary" },
  { command: "tool" },
  { command: "" },
])("local_command runs %# alike in each of its kinds", async (config) => {
  for (const allowed of [config, { ...config, allow_non_zero_exit_code: true }]) {
    await same(["data", allowed], (it) => it.data("local_command", allowed));
    await same(["ephemeral", allowed], (it) => it.open("local_command", allowed));
  }
  await same("plan", (it) => it.planAction("local_command", config));
  if (config.arguments?.[1] !== "cat binary") await same("invoke", (it) => it.invoke("local_command", config));
});

test("the action takes variables, and is planned while its command is unknown", async () => {
  const config = shell('echo "$A-${B-unset}-$HOME"', { environment: { A: "1", B: null, HOME: "here" } });
  const { ours } = await same("invoke", (it) => it.invoke("local_command", config));
  expect(ours.progress.join()).toContain("1--here");
  await same("plan", (it) => it.planAction("local_command", { command: "?" }));
});
