import { generateKeyPairSync } from "node:crypto";
import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { beforeAll, describe, expect, test } from "vitest";
import { provision } from "../../../test/provisioners/provision.ts";
import { httpProxy, passwordHost, socksProxy } from "../../../test/provisioners/stand-ins.ts";
import { Keys, startAgent, startSshd } from "../../../test/provisioners/sshd.ts";
import { Folder, filesIn } from "../../../test/rig/folder.mjs";
import { freePort } from "../../../test/rig/listen.mjs";
import { project } from "../../../test/rig/project.ts";
import { readPrivateKey } from "./keys.ts";

const TYPES = ["ed25519", "rsa", "ecdsa"];
let keys;
let port;
let remote;

beforeAll(async () => {
  keys = await Keys.make([...TYPES, "stranger", "authority", "host", "host-rsa"]);
  keys.authorize(...TYPES.map((name) => keys.public(name)));
  port = await startSshd(keys);
  remote = new Folder();
});

const connection = (more) => ({
  host: "127.0.0.1",
  port,
  user: userInfo().username,
  private_key: keys.private("ed25519"),
  script_path: remote.at("script_%RAND%.sh"),
  timeout: "60s",
  ...more,
});
const exec = (config, more, options) => provision("remote-exec", config, { connection: connection(more), ...options });
const greet = (more, options) => expect(exec({ inline: ["echo hello"] }, more, options)).resolves.toContain("hello");
/** Rejects with the reason why the first attempt failed. */
function refused(more, options) {
  const stop = new AbortController();
  const output = (line) => line.startsWith("Not connected yet") && stop.abort(new Error(line));
  const running = exec({ inline: ["true"] }, more, { ...options, signal: stop.signal, output });
  return running.finally(() => stop.signal.throwIfAborted());
}
const copy = (config, dir) => provision("file", config, { connection: connection(), dir });

describe("logging in", () => {
  test.each(TYPES)("with an %s key", (name) => greet({ private_key: keys.private(name) }));

  test.each([["ed25519"], ["rsa", { modulusLength: 2048 }], ["ec", { namedCurve: "P-384" }]])(
    "with an %s key in PKCS #8",
    async (type, options) => {
      const pem = generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
      const key = readPrivateKey(pem, "private_key");
      keys.authorize(`${key.type} ${key.getPublicSSH().toString("base64")}`);
      await greet({ private_key: pem });
    },
  );

  test.each(TYPES)("with a certificate for an %s key", async (type) => {
    const name = `certified-${type}`;
    const certificate = await keys.certified(name);
    await greet({ private_key: keys.private(name), certificate });
  });

  test("not with a key that the host does not know", () =>
    expect(refused({ private_key: keys.private("stranger") })).rejects.toThrow("accepts none of the credentials"));

  test.each(["password", "keyboard-interactive"])("by %s", async (method) => {
    const host = { port: await passwordHost(keys, method, "s3cret"), private_key: null };
    await expect(exec({ scripts: [] }, { ...host, password: "s3cret" })).resolves.toContain("Connected!");
    await expect(refused({ ...host, password: "wrong" })).rejects.toThrow("accepts none of the credentials");
  });

  test("with an agent, which is forwarded, and whose preferred key comes before too many wrong ones", async () => {
    const others = await Keys.make(["a", "b", "c", "d", "e", "f", "g"]);
    const env = { SSH_AUTH_SOCK: await startAgent([...others.names.map((name) => others.at(name)), keys.at("rsa")]) };
    const lines = await exec(
      { inline: ["ssh-add -l"] },
      { private_key: null, agent_identity: keys.at("rsa") },
      { env },
    );
    expect(lines.filter((line) => line.includes("SHA256:"))).toHaveLength(8);
    const without = refused({ private_key: null, agent: false }, { env });
    await expect(without).rejects.toThrow("accepts none of the credentials");
  });

  test("past an agent that is gone", () => greet({}, { env: { SSH_AUTH_SOCK: remote.at("no-agent") } }));
});

describe("reaching the host", () => {
  test.each(["host", "host-rsa"])("whose key is %s", (name) => greet({ host_key: keys.public(name) }));

  test("not if its key is another", () =>
    expect(refused({ host_key: keys.public("stranger") })).rejects.toThrow("key is not the one that is given"));

  test("through a bastion with a key of its own", async () => {
    const own = await Keys.make(["user", "authority", "host", "host-rsa"]);
    own.authorize(own.public("user"));
    const bastion = { bastion_host: "127.0.0.1", bastion_port: await startSshd(own) };
    await greet({ ...bastion, bastion_private_key: own.private("user"), bastion_host_key: own.public("host") });
    await expect(refused(bastion)).rejects.toThrow("at the bastion, the host accepts none");
  });

  test.each([
    ["http", httpProxy],
    ["socks5", socksProxy],
  ])("through a %s proxy", async (scheme, start) => {
    const proxy = { proxy_scheme: scheme, proxy_host: "127.0.0.1", proxy_port: await start("me", "pw", port) };
    await greet({ ...proxy, proxy_user_name: "me", proxy_user_password: "pw" });
    await expect(refused({ ...proxy, proxy_user_name: "me" })).rejects.toThrow("the proxy");
  });

  test("once it is up", async () => {
    const late = await freePort();
    let started;
    const output = (line) => line.startsWith("Not connected yet") && (started ??= startSshd(keys, late));
    await greet({ port: late }, { output });
    expect(await started).toBe(late);
  });

  test("not if it never is", async () =>
    expect(exec({ inline: ["true"] }, { port: await freePort(), timeout: "2s" })).rejects.toThrow(
      "Could not connect in time",
    ));
});

describe("remote-exec", () => {
  test("runs inline commands as one script on a terminal, and then empties it", async () => {
    const lines = await exec(
      { inline: ["x=1", "false", "test -t 1 && echo $x", "printf end >&2"] },
      { script_path: remote.at("it's here") },
    );
    expect(lines.slice(-2)).toEqual(["1", "end"]);
    expect(remote.read("it's here")).toBe("");
    expect(statSync(remote.at("it's here")).mode & 0o777).toBe(0o700);
  });

  test("runs scripts in turn, each by its own interpreter, until one fails", async () => {
    const { dir } = new Folder({ a: "#!/bin/cat\nfirst\n", b: "exit 3\n", c: `touch ${remote.at("third")}\n` });
    const lines = [];
    const output = (line) => lines.push(line);
    await expect(exec({ scripts: ["a", "b", "c"] }, {}, { dir, output })).rejects.toThrow("exited with status 3");
    expect(lines).toContain("first");
    expect(existsSync(remote.at("third"))).toBe(false);
  });

  test.each([{}, { bastion_host: "127.0.0.1" }])("stops when interrupted, with %j", async (more) => {
    const stop = new AbortController();
    const output = (line) => line === "started" && stop.abort();
    const running = exec({ inline: ["echo started", "sleep 600"] }, more, { signal: stop.signal, output });
    await expect(running).rejects.toThrow("interrupted");
  });
});

describe("file", () => {
  test("writes content, and copies a file of many packets", async () => {
    await copy({ content: "héllo", destination: remote.at("$a b") });
    expect(remote.read("$a b")).toBe("héllo");
    const large = "0123456789".repeat(500_000);
    await copy({ source: "large", destination: remote.at("copy") }, new Folder({ large }).dir);
    expect(remote.read("copy") === large).toBe(true);
  });

  test.each([
    ["site", ["site", "site/empty", "site/link", "site/link/a", "site/sub", "site/sub/a"]],
    ["site/", ["empty", "link", "link/a", "sub", "sub/a"]],
  ])("copies the folder %s", async (source, expected) => {
    const [local, target] = [new Folder({ "site/empty": "", "site/sub/a": "a" }), new Folder()];
    symlinkSync("sub", local.at("site/link"));
    await copy({ source, destination: target.dir }, local.dir);
    expect(readdirSync(target.dir, { recursive: true }).sort()).toEqual(expected);
  });

  test("says why the host refuses", () =>
    expect(copy({ content: "a", destination: remote.at("no/such/folder") })).rejects.toThrow("No such file"));
});

test("an apply leaves the same files on the host as tofu's", async () => {
  const filesLeftBy = async (tool) => {
    const host = new Folder({ "existing/old": "", "contents/old": "", "slashed/old": "" });
    const { private_key: _, ...plain } = connection({ script_path: host.at("script") });
    const copies = [
      { source: "site", destination: host.at("existing") },
      { source: "site", destination: host.at("new") },
      { source: "site/", destination: host.at("contents") },
      { source: "site/a", destination: host.at("renamed") },
      { source: "site/a", destination: `${host.at("slashed")}/` },
    ];
    const resource = {
      connection: { ...plain, private_key: `\${file("${keys.at("rsa")}")}` },
      provisioner: [
        ...copies.map((file) => ({ file })),
        { "remote-exec": { inline: [`cd ${host.dir}`, "cat script > own-text"] } },
      ],
    };
    const p = project({ "main.tf.json": JSON.stringify({ resource: { terraform_data: { a: resource } } }) });
    p.write({ "site/a": "a", "site/sub/b": "b" });
    await p[tool].apply();
    return Object.entries(filesIn(host.dir))
      .map(([name, bytes]) => [name, `${bytes}`.replace(host.dir, "HOST")])
      .sort();
  };
  expect(await filesLeftBy("terrane")).toEqual(await filesLeftBy("tofu"));
});
