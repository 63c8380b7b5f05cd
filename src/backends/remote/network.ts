// Connections that follow the environment's proxies and trusted certificates.
import type { Agent } from "node:http";
import tls from "node:tls";
import type { Dispatcher } from "undici";
import { proxyFor } from "./proxy.ts";
import { plainFault, request, statusError } from "./service.ts";
import type { Settings } from "./settings.ts";

/** A block's own proxy arguments come before the variables. */
export function proxyOf(settings: Settings, url: URL): string | undefined {
  const setting = (name: string) => [name.toUpperCase(), settings.text(name, name.toUpperCase(), name)];
  return proxyFor(url, Object.fromEntries(["https_proxy", "http_proxy", "no_proxy"].map(setting)));
}

/** Undefined stands for Node's own choice. */
export function trustedCertificates(settings: Settings): string[] | undefined {
  if (!settings.variable("SSL_CERT_FILE")) return undefined;
  const added = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"].flatMap((name) => {
    const file = settings.variable(name);
    return file ? [settings.read(name, file)] : [];
  });
  return [...tls.rootCertificates, ...added];
}

/** For SDKs that take an agent. It serves both http and https. */
export async function agentFor(settings: Settings, options: tls.ConnectionOptions): Promise<Agent> {
  const { ProxyAgent } = await import("proxy-agent");
  const { ca = trustedCertificates(settings), rejectUnauthorized } = options;
  const getProxyForUrl = (url: string) => proxyOf(settings, new URL(url)) ?? "";
  return new ProxyAgent({ ca, rejectUnauthorized, keepAlive: true, getProxyForUrl });
}

/** `options.timeout` also limits the wait for a proxy's tunnel. */
export async function dispatcherFor(proxy: string | undefined, options: tls.ConnectionOptions): Promise<Dispatcher> {
  const { Agent, Pool, ProxyAgent } = await import("undici");
  if (!proxy) return new Agent({ connect: options as object });
  const { ca, secureContext, timeout } = options;
  // undici takes a proxy that hangs up for a passing trouble of its own, and would ask again for ever.
  const hungUp = (caught: NodeJS.ErrnoException) =>
    Promise.reject(
      caught.code === "UND_ERR_SOCKET" ? Object.assign(new Error("The proxy hung up"), { code: "ECONNRESET" }) : caught,
    );
  const clientFactory = (origin: URL, settings: object) => {
    const pool = new Pool(origin, { ...settings, headersTimeout: timeout });
    const connect = pool.connect.bind(pool);
    return Object.assign(pool, { connect: (tunnel: Dispatcher.ConnectOptions) => connect(tunnel).catch(hungUp) });
  };
  return new ProxyAgent({
    uri: proxy,
    requestTls: options as object,
    proxyTls: { ca, secureContext, timeout },
    clientFactory,
  });
}

/** For the single calls that signing in takes. */
export async function fetchJson<T>(
  settings: Settings,
  action: string,
  { method, url, token }: { method: "GET" | "POST"; url: URL; token?: string },
): Promise<T> {
  const dispatcher = await dispatcherFor(proxyOf(settings, url), { ca: trustedCertificates(settings) });
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return request({ faultOf: plainFault, remedies: {} }, action, async () => {
    const reply = await dispatcher.request({ origin: url.origin, path: url.pathname + url.search, method, headers });
    const text = await reply.body.text();
    if (reply.statusCode !== 200) throw statusError(reply.statusCode, text);
    return JSON.parse(text) as T;
  }).finally(() => dispatcher.destroy());
}
