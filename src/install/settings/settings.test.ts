import { expect, test } from "vitest";
import { Folder } from "../../../test/rig/folder.mjs";
import { loadSettings } from "./settings.ts";

function load(files, env) {
  const { dir } = new Folder(files);
  return loadSettings({ env: { HOME: dir, CACHE: "/c", ...env }, dir: "/project", startDir: dir }, () => {});
}

const NATIVE = `# A comment
plugin_cache_dir = "$CACHE/plugins" // and another
disable_checkpoint = true
/* and a
   third */
credentials "a.test" { token = "t" }
provider_installation {
  dev_overrides { "Acme/Demo" = "/bin", }
  filesystem_mirror { path = "mirror" include = ["acme/*",] }
  direct {}
}`;

const JSON_TEXT = JSON.stringify({
  plugin_cache_dir: "${CACHE}/plugins",
  credentials: { "a.test": { token: "t" } },
  provider_installation: [
    {
      dev_overrides: { "acme/demo": "/bin" },
      filesystem_mirror: [{ path: "mirror", include: ["acme/*"] }],
      direct: {},
    },
  ],
});

test.each([
  ["HCL", NATIVE],
  ["HCL as Notepad saves it", `\ufeff${NATIVE.replaceAll("\n", "\r\n")}`],
  ["HCL as PowerShell saves it", Buffer.from(`\ufeff${NATIVE}`, "utf16le")],
  ["JSON", JSON_TEXT],
])("reads %s", (_, text) => {
  const settings = load({ ".terraformrc": text });
  expect(settings).toMatchObject({
    pluginCacheDir: "/c/plugins",
    devOverrides: new Map([["acme/demo", "/bin"]]),
    methods: [{ kind: "filesystem_mirror", location: "/project/mirror", include: ["acme/*"] }, { kind: "direct" }],
  });
  expect(settings.tokens.get("a.test").token).toBe("t");
});

test(".tofurc hides .terraformrc, and TF_CLI_CONFIG_FILE hides all", () => {
  const token = (host) => `credentials "${host}" { token = "t" }`;
  const files = {
    ".tofurc": token("a"),
    ".terraformrc": token("b"),
    ".terraform.d/more.tfrc": token("c"),
    named: token("d"),
  };
  expect([...load(files).tokens.keys()]).toEqual(["a", "c"]);
  expect([...load(files, { TF_CLI_CONFIG_FILE: "named" }).tokens.keys()]).toEqual(["d"]);
});

test.each([
  ['credentials "a" {\n token = "s3cret\n}', /line 2: expected a name or a value. Correct the file.$/],
  ['credentials "a" {', /expected "}"/],
  ['plugin_cache_dir = "C:\\Users"', /backslash/],
  [`a = ${"[".repeat(10_000)}`, /fewer levels/],
  ["provider_installation { filesystem_miror {} }", /Did you mean "filesystem_mirror"/],
  ["provider_installation { network_mirror {} }", /needs "url"/],
  ['provider_installation { direct { exclude = ["acme/a*"] } }', /not a pattern/],
])("refuses case %#", (text, message) => {
  expect(() => load({ ".tofurc": text })).toThrow(message);
});
