import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { listModules } from "../../src/project/install/inspect.ts";
import { startFakeGcp } from "../rig/fake-gcp/server.mjs";
import { Folder, filesIn } from "../rig/folder.mjs";
import { run } from "../rig/job.mjs";
import { tarOf, zipOf } from "./archives.ts";
import { calling, commit, installing } from "./project.ts";
import { sha256, startRegistry } from "./server.ts";

const marked = (mark) => `output "${mark}" { value = 1 }\n`;

/** The folder of module.m, and the names of its outputs. */
async function installed(p) {
  const { dir, module } = (await p.load()).children.get("m");
  return `${dir}: ${[...module.outputs.keys()]}`;
}

describe("from a registry", () => {
  test("the newest release that fits stays until -upgrade or another constraint", async () => {
    const registry = await startRegistry();
    const publish = (version) =>
      registry.addModule("app", version, { "main.tf": marked(`v${version.replaceAll(".", "_")}`) });
    await Promise.all(["1.2.0", "1.3.0-rc1", "2.0.0"].map(publish));
    const source = `${registry.host}/acme/app/any`;
    const p = installing(registry, { "main.tf": calling(source, "~> 1.2") });
    await expect(p.load()).rejects.toThrow(/module.m comes from .* not installed here. Run "terrane init"/);
    await p.init();
    await publish("1.10.0");
    await p.init();
    expect(await installed(p)).toBe(".terraform/modules/m: v1_2_0");
    await p.init({ upgrade: true });
    expect(await listModules(p.library(), {})).toMatchObject([{ source, version: "1.10.0", constraint: "~> 1.2" }]);

    p.write({ "main.tf": calling(source, "1.3.0-rc1") });
    await expect(p.load()).rejects.toThrow(/installed at version 1.10.0, which "1.3.0-rc1" does not allow/);
    await p.init();
    expect([await installed(p), p.warnings()]).toEqual([".terraform/modules/m: v1_3_0-rc1", []]);
  });

  test("many calls download once, and warn once that they have no version", async () => {
    const registry = await startRegistry();
    await registry.addModule("app", "1.0.0", { "main.tf": marked("app") });
    const p = installing(registry, {
      "main.tf": ["a", "b", "m"].map((name) => calling(`${registry.host}/acme/app/any`, "", name)).join(""),
    });
    await p.init();
    await p.init();
    expect([registry.asked(/versions|download|zip/).length, p.warnings()]).toEqual([3, ["A module is not pinned"]]);
    expect(p.filesIn(".terraform/modules").sort()).toEqual(["a/main.tf", "b/main.tf", "m/main.tf", "modules.json"]);
  });

  test("-from-module points an example's call at the module that it came with", async () => {
    const registry = await startRegistry();
    const example = calling("../../") + calling("./own", "", "own");
    await registry.addModule("app", "1.0.0", {
      "main.tf": marked("app"),
      "examples/a/main.tf": example,
      "examples/a/own/main.tf": "",
    });
    const p = installing(registry, {});
    await p.init({ fromModule: `${registry.host}/acme/app/any//examples/a` });
    expect(p.read("main.tf")).toBe(calling(`${registry.host}/acme/app/any`, "1.0.0") + calling("./own", "", "own"));
    expect(await installed(p)).toBe(".terraform/modules/m: app");
  });

  test("a location in the reply's body may name the only folder of an archive", async () => {
    const registry = await startRegistry();
    await registry.addModule("app", "v1.0.0", "");
    registry.routes.set("/modules/acme/app/any/v1.0.0/download", {
      location: `${registry.url}/tarball//*?archive=tar.gz`,
    });
    registry.routes.set("/tarball", gzipSync(tarOf({ "app-1a2b/sub/main.tf": marked("sub") })));
    const p = installing(registry, { "main.tf": calling(`${registry.host}/acme/app/any//sub`, "1.0.0") });
    await p.init();
    expect(await installed(p)).toBe(".terraform/modules/m/app-1a2b/sub: sub");
  });
});

describe("from git", async () => {
  const repository = new Folder();
  const first = await commit(repository, "v1", {
    "sub/main.tf": marked("one"),
    "escapes/main.tf": calling("../../../..//outside"),
  });
  await commit(repository, "release/v2", { "sub/main.tf": marked("two") });
  const sourceOf = (rest) => `git::file://${repository.dir}//${rest}`;

  test.each([
    ["", "two"],
    ["?ref=v1", "one"],
    ["?ref=v1&depth=1", "one"],
    ["?depth=1&ref=release%2Fv2", "two"],
    [`?ref=${first.slice(0, 8)}`, "one"],
    [`?ref=${first}&depth=1`, "one"],
  ])("with %j", async (query, mark) => {
    // As inside a git hook.
    const p = installing(
      undefined,
      { "main.tf": calling(sourceOf(`sub${query}`)) },
      { GIT_DIR: repository.at(".git") },
    );
    await p.init();
    expect(await installed(p)).toBe(`.terraform/modules/m/sub: ${mark}`);
  });

  test("over https", async () => {
    const web = await startRegistry();
    await run(["git", "update-server-info"], { cwd: repository.dir });
    for (const [name, bytes] of Object.entries(filesIn(repository.at(".git"))))
      web.routes.set(`/app.git/${name}`, bytes);
    const p = installing(
      web,
      { "main.tf": calling(`git::${web.url}/app.git//sub?ref=v1`) },
      { GIT_SSL_CAINFO: web.env.SSL_CERT_FILE },
    );
    await p.init();
    expect(await installed(p)).toBe(".terraform/modules/m/sub: one");
  });

  test("over ssh, with a key that is gone afterwards", async () => {
    // Stands in for ssh: keeps the key, and runs git's last argument here.
    const ssh = new Folder({ ssh: 'cp "$2" "$0.key"; for last; do :; done; eval "$last"' });
    const env = { GIT_SSH_COMMAND: `sh ${ssh.at("ssh")}`, GIT_SSH_VARIANT: "ssh" };
    const p = installing(
      undefined,
      { "main.tf": calling(`git@git.test:${repository.dir}//sub?ref=v1&sshkey=${btoa("a key>>>")}`) },
      env,
    );
    await p.init();
    expect([await installed(p), ssh.read("ssh.key")]).toEqual([".terraform/modules/m/sub: one", "a key>>>"]);
    expect(p.list(".terraform/modules")).toEqual(["m", "modules.json"]);
  });

  test("a ref that does not exist leaves the module that was installed", async () => {
    const p = installing(undefined, { "main.tf": calling(sourceOf("sub?ref=v1")) });
    await p.init();
    p.write({ "main.tf": calling(sourceOf("sub?ref=v9")) });
    await expect(p.load()).rejects.toThrow(/was installed from ".*ref=v1", and its source has changed/);
    await expect(p.init()).rejects.toThrow(/module.m.*"git checkout" failed/);
    p.write({ "main.tf": calling(sourceOf("sub?ref=v1")) });
    expect([await installed(p), p.list(".terraform/modules")]).toEqual([
      ".terraform/modules/m/sub: one",
      ["m", "modules.json"],
    ]);
  });

  test.each([
    [sourceOf("sub?ref=--orphan=x"), /read as an option/],
    ["git::ssh://-V/repo", /read as an option/],
    ["git::ssh://git@%2DV/repo", /read as an option/],
    ["git::--version", /Invalid module source/],
    [sourceOf("sub?depth=-1"), /not a whole number/],
    [sourceOf("../up?ref=v1"), /outside the package/],
    [sourceOf("missing?ref=v1"), /no folder "missing"/],
  ])("%s is refused", async (source, message) => {
    const p = installing(undefined, { "main.tf": calling(source) });
    await expect(p.init()).rejects.toThrow(message);
    expect(p.filesIn(".terraform")).toEqual([]);
  });

  test("a module may not call a folder outside its package", async () => {
    const p = installing(undefined, { "main.tf": calling(sourceOf("escapes?ref=v1")), "outside/main.tf": "" });
    await expect(p.init()).rejects.toThrow(/leaves its package/);
  });

  test("-from-module copies a module into a folder that has none", async () => {
    const p = installing(undefined, {});
    await p.init({ fromModule: sourceOf("sub?ref=v1") });
    await expect(p.init({ fromModule: sourceOf("sub") })).rejects.toThrow(/not empty/);
    expect([p.read("main.tf"), p.filesIn(".terraform")]).toEqual([marked("one"), []]);
  });

  test("the modules of tests are installed too", async () => {
    const runBlock = (name, source) => `run "${name}" {\n  module {\n    source = "${source}"\n  }\n}\n`;
    const p = installing(undefined, {
      "main.tf": "",
      "tests/a.tftest.hcl": runBlock("local", "./setup") + runBlock("remote", sourceOf("sub?ref=v1")),
      "setup/main.tf": calling(sourceOf("sub?ref=v1")),
    });
    await p.init();
    expect(
      JSON.parse(p.read(".terraform/modules/modules.json")).Modules.map(({ Key, Dir }) => `${Key} ${Dir}`),
    ).toEqual([
      " .",
      "test.tests.a.local setup",
      "test.tests.a.local.m .terraform/modules/test.tests.a.local.m/sub",
      "test.tests.a.remote .terraform/modules/test.tests.a.remote/sub",
    ]);
  });
});

describe("from a web server", async () => {
  const web = await startRegistry();
  const zip = await zipOf({ "main.tf": marked("top"), "sub/main.tf": marked("sub") });
  const forwardTo = (location) => (response) => response.writeHead(200, { "x-terraform-get": location }).end();
  web.routes
    .set("/a.zip", zip)
    .set("/a", zip)
    .set("/header", forwardTo("./a.zip//sub"))
    .set("/loop", forwardTo("./loop"));
  web.routes.set(
    "/page",
    `<html><head><meta content="${web.url}/a?x=1&amp;archive=zip" name="terraform-get" /></head>`,
  );
  web.routes.set("/local", forwardTo(`file://${new Folder().dir}`)).set("/plain", "Hello");

  test.each([
    ["/a.zip", "m: top"],
    [`/a.zip//sub?checksum=sha256:${sha256(zip)}`, "m/sub: sub"],
    ["/a?archive=zip", "m: top"],
    ["/header", "m: sub"],
    ["/page//sub", "m/sub: sub"],
  ])("at %s", async (path, expected) => {
    const p = installing(web, { "main.tf": calling(web.url + path) });
    await p.init();
    expect(await installed(p)).toBe(`.terraform/modules/${expected}`);
  });

  test.each([
    [`/a.zip?checksum=sha256:${"0".repeat(64)}`, /Wrong checksum/],
    ["/gone.zip?signature=s3cret", /gone.zip answered with status 404/],
    ["/plain", /names no module/],
    ["/plain?archive=zip", /Archive refused/],
    ["/loop", /forwarded more than/],
    ["/local", /a folder of this machine/],
  ])("%s is refused", async (path, message) => {
    const p = installing(web, { "main.tf": calling(web.url + path) });
    await expect(p.init()).rejects.toThrow(message);
    expect(p.filesIn(".terraform")).toEqual([]);
  });

  test("a password comes from the URL or .netrc, and is not shown", async () => {
    const netrc = new Folder({
      netrc: "machine other.test login a password b\nmachine 127.0.0.1\n login me\n password s3cret\n",
    });
    for (const url of [web.url, web.url.replace("//", "//me:s3cret@")]) {
      const p = installing(
        web,
        { "main.tf": calling(`${url}/a.zip`) },
        { NETRC: url === web.url ? netrc.at("netrc") : undefined },
      );
      await p.init();
      expect(web.requests.at(-1).authorization).toBe(`Basic ${btoa("me:s3cret")}`);
      expect(JSON.stringify(p.events)).not.toContain("s3cret");
    }
  });
});

test.each([
  ["no checksum", {}],
  ["a checksum", { "x-amz-checksum-crc32": "AAAAAA==" }],
])("an object of S3 with %s that is cut is refused", async (_, headers) => {
  const s3 = await startRegistry();
  s3.routes.set("/modules/a.zip", (response) => response.writeHead(200, headers).write("PK", () => response.destroy()));
  const env = { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" };
  const p = installing(s3, { "main.tf": calling(`s3::${s3.url}/modules/a.zip`) }, env);
  await expect(p.init()).rejects.toThrow(/s3:..modules.a.zip could not be read/);
  expect(p.filesIn(".terraform")).toEqual([]);
});

test("from Cloud Storage, as an archive or as a folder over several pages", async () => {
  const gcp = await startFakeGcp({ buckets: ["modules"], pageSize: 1 });
  const objects = {
    "a b.zip": await zipOf({ "main.tf": marked("zip") }),
    "app/a.tf": marked("a"),
    "app/b.tf": marked("b"),
    "apple/c.tf": marked("c"),
  };
  for (const [name, body] of Object.entries(objects)) {
    const headers = { authorization: "Bearer test" };
    await fetch(`${gcp.url}/upload/storage/v1/b/modules/o?uploadType=media&name=${name}`, {
      method: "POST",
      headers,
      body,
    });
  }
  for (const [key, outputs] of [
    ["a%20b.zip", "zip"],
    ["app", "a,b"],
  ]) {
    const source = `gcs::https://www.googleapis.com/storage/v1/modules/${key}`;
    const p = installing(undefined, { "main.tf": calling(source) }, { ...gcp.env, STORAGE_EMULATOR_HOST: gcp.url });
    await p.init();
    expect(await installed(p)).toBe(`.terraform/modules/m: ${outputs}`);
  }
});
