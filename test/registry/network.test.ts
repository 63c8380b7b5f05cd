// Tokens, redirects, proxies, retries and time limits.
import fs from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { init } from "../../src/project/init.ts";
import { login, logout } from "../../src/project/install/login.ts";
import { onCleanUp } from "../rig/clean-up.mjs";
import { listen } from "../rig/listen.mjs";
import { installing } from "./project.ts";
import { PROXIED_HOST, redirectTo, startRegistry } from "./server.ts";

const VERSIONS = "/providers/acme/demo/versions";
const DISCOVERY = "/.well-known/terraform.json";

async function setUp(env, host) {
  const registry = await startRegistry();
  const release = await registry.addProvider("demo", "1.0.0");
  return { registry, release, p: installing(registry, { "main.tf": registry.requiring("demo", ">= 1", host) }, env) };
}

const tokensSent = (registry, pattern = /./) => [
  ...new Set(registry.asked(pattern).map(({ authorization }) => authorization)),
];
const credentials = (host) => ({ "cli.tfrc": `credentials "${host}" { token = "s3cret" }` });

describe("a token", () => {
  test("comes from the variable, else the configuration, else the helper", async () => {
    const { registry, p } = await setUp({}, "my-registry.test");
    const helper = `${p.env.HOME}/.terraform.d/plugins/terraform-credentials-vault`;
    p.write({ [helper]: '#!/bin/sh\necho "{\\"token\\": \\"$1-$2-$3\\"}"' });
    fs.chmodSync(helper, 0o755);
    async function tokenWith(settings) {
      p.write({ "cli.tfrc": p.read("cli.tfrc") + settings });
      registry.requests.length = 0;
      await p.init({ upgrade: true });
      return tokensSent(registry, /versions/);
    }
    expect(
      await tokenWith(`host "my-registry.test" { services { "providers.v1" = "${registry.url}/providers/" } }\n`),
    ).toEqual([undefined]);
    expect(await tokenWith('credentials_helper "vault" { args = ["a"] }\n')).toEqual(["Bearer a-get-my-registry.test"]);
    expect(await tokenWith('credentials "MY-registry.test:443" { token = "b" }\n')).toEqual(["Bearer b"]);
    p.env.TF_TOKEN_my__registry_test = "c";
    expect(await tokenWith("")).toEqual(["Bearer c"]);
  });

  test("goes to the registry's API, but not to packages or across a redirect", async () => {
    const [{ registry, p }, other] = await Promise.all([setUp(), startRegistry()]);
    other.routes.set("/moved", registry.routes.get(VERSIONS));
    registry.routes.set(VERSIONS, redirectTo("/here")).set("/here", redirectTo(`${other.url}/moved`));
    p.write(credentials(registry.host));
    await p.init();
    expect(tokensSent(registry, /well-known|^\/providers|here/)).toEqual(["Bearer s3cret"]);
    expect([tokensSent(registry, /^\/files/), tokensSent(other)]).toEqual([[undefined], [undefined]]);
  });

  test("does not go to the services of a host that discovery was redirected to", async () => {
    const [{ registry, p }, { registry: other }] = await Promise.all([setUp(), setUp()]);
    registry.routes.set(DISCOVERY, redirectTo(other.url + DISCOVERY));
    p.write(credentials(registry.host));
    await p.init();
    expect(tokensSent(other)).toEqual([undefined]);
  });

  test("that is refused is not shown", async () => {
    const { registry, p } = await setUp();
    registry.routes.set(VERSIONS, (response) => response.writeHead(401).end("s3cret is wrong"));
    p.write(credentials(registry.host));
    const { message } = await p.init().catch((error) => error);
    expect(message).toMatch(/status 401.*terrane login/);
    expect(message).not.toContain("s3cret");
  });
});

test("a busy server and a broken download are tried again", async () => {
  const { registry, release, p } = await setUp();
  function failOnce(path, fault) {
    const route = registry.routes.get(path);
    registry.routes.set(path, (response) => registry.routes.set(path, route) && fault(response));
  }
  failOnce(VERSIONS, (response) => response.writeHead(429, { "retry-after": "0.01" }).end());
  failOnce(release.path, (response) => response.write("PK", () => response.destroy()));
  await p.init();
  expect(registry.asked(/versions|zip/)).toHaveLength(4);
  expect(p.events.findLast(({ type }) => type === "download")).toMatchObject({ bytes: release.zip.length, done: true });
});

test.each([
  ["never answers", () => {}, /Timeout/],
  ["redirects for ever", redirectTo(VERSIONS), /more than 10 times/],
  ["redirects to plain http", redirectTo((await listen(() => ({ status: 404 }))).url), /not an https address/],
])("a server that %s is an error", async (_, route, message) => {
  const { registry, p } = await setUp({ TF_REGISTRY_CLIENT_TIMEOUT: "1", TF_REGISTRY_DISCOVERY_RETRY: "0" });
  registry.routes.set(VERSIONS, route);
  await expect(p.init()).rejects.toThrow(message);
});

test("a certificate that is not trusted is refused", async () => {
  const { registry, p } = await setUp({ SSL_CERT_FILE: undefined });
  await expect(p.init()).rejects.toThrow(/SSL_CERT_FILE/);
  expect(registry.requests).toEqual([]);
});

test("an interrupt ends a download, and leaves nothing", async () => {
  const { registry, release, p } = await setUp();
  const stop = new AbortController();
  registry.routes.set(release.path, (response) => response.write("PK"));
  const emit = ({ type }) => type === "download" && stop.abort();
  await expect(init(p.library({ signal: stop.signal, emit }))).rejects.toMatchObject({ name: "AbortError" });
  expect(p.filesIn(".terraform")).toEqual([]);
});

test("HTTPS_PROXY carries every request", async () => {
  const proxy = await listen(() => ({ status: 400 }));
  const { registry, p } = await setUp({ HTTPS_PROXY: proxy.url.replace("//", "//me:pw@") }, PROXIED_HOST);
  const tunnels = new Set();
  proxy.server.on("connect", (request, client) => {
    tunnels.add(`${request.url} ${request.headers["proxy-authorization"]}`);
    client.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(connect(registry.port, "127.0.0.1").on("error", () => {})).pipe(client);
  });
  await p.init();
  expect([...tunnels]).toEqual([`${PROXIED_HOST}:443 Basic ${btoa("me:pw")}`]);
  expect(p.lock()).toContain(`${PROXIED_HOST}/acme/demo`);
});

test.each([
  ["hangs up", (client) => client.end()],
  ["says nothing", (client) => onCleanUp(() => client.destroy())],
])("a proxy that %s is asked only as often as a server would be", async (_, answer) => {
  const proxy = await listen(() => ({ status: 400 }));
  let tunnels = 0;
  proxy.server.on("connect", (__, client) => ++tunnels && answer(client.on("error", () => {})));
  const env = { HTTPS_PROXY: proxy.url, TF_REGISTRY_CLIENT_TIMEOUT: "1", TF_REGISTRY_DISCOVERY_RETRY: "0" };
  const { p } = await setUp(env, PROXIED_HOST);
  await expect(p.init()).rejects.toThrow(/(hung up|Timeout).*HTTPS_PROXY/);
  expect(tunnels).toBe(1);
});

describe("login", () => {
  const fileOf = (p) => `${p.env.HOME}/.terraform.d/credentials.tfrc.json`;

  test("trades an approved code for a token, which init uses until logout", async () => {
    const { registry, p } = await setUp();
    p.env.TF_CLI_CONFIG_FILE = undefined;
    p.write({ [fileOf(p)]: '{"credentials": {"other.test": {"token": "kept"}}}' });
    registry.routes.get(DISCOVERY)["login.v1"] = { client: "cli", authz: "/authorize", token: "/token" };
    let asked;
    registry.routes.set("/token", async (response, request) => {
      const form = new URLSearchParams(await text(request));
      const proof = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
      const isRight = proof === asked.get("code_challenge") && form.get("code") === "right";
      response.end(JSON.stringify(isRight ? { access_token: "granted" } : { error: "invalid_grant" }));
    });
    await login(p.library({ ask: async () => "yes" }), registry.host, async ({ searchParams }) => {
      asked = searchParams;
      const back = asked.get("redirect_uri").replace("localhost", "127.0.0.1");
      await fetch(`${back}?code=wrong&state=another`);
      await fetch(`${back}?code=right&state=${asked.get("state")}`);
    });
    expect(fs.statSync(fileOf(p)).mode & 0o777).toBe(0o600);
    await p.init();
    expect(tokensSent(registry, /versions/)).toEqual(["Bearer granted"]);
    await logout(p.library(), registry.host);
    expect(JSON.parse(p.read(fileOf(p)))).toEqual({ credentials: { "other.test": { token: "kept" } } });
  });

  test("takes a pasted token where there is no login page, and stores nothing without a yes", async () => {
    const { registry, p } = await setUp();
    const answering = (...answers) => login(p.library({ ask: async () => answers.shift() }), registry.host, () => {});
    await expect(answering("no")).rejects.toThrow(/cancelled/);
    expect(p.exists(fileOf(p))).toBe(false);
    await answering("yes", " pasted ");
    expect(JSON.parse(p.read(fileOf(p))).credentials[registry.host]).toEqual({ token: "pasted" });
  });
});
