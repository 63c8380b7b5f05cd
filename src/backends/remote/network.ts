// Proxies and trusted certificates, by the rules that the peers have from Go.
import type { Agent } from "node:http";
import tls from "node:tls";
import ipaddr from "ipaddr.js";
import type { Settings } from "./settings.ts";

export function proxyFor(settings: Settings, url: URL): string | undefined {
  const setting = (name: string) => settings.text(name, name.toUpperCase(), name);
  const proxy = setting(url.protocol === "https:" ? "https_proxy" : "http_proxy");
  const exceptions = `localhost,127.0.0.0/8,::1,${setting("no_proxy") ?? ""}`.toLowerCase().split(",");
  if (!proxy || exceptions.some((entry) => covers(entry.trim(), url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (entry === "*" || entry === host) return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, domain, port] = /^\*?([^:]+)(?::(\d+))?$/.exec(entry) ?? [];
  if (!domain || (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80")))) return false;
  return domain.startsWith(".") ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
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
  const getProxyForUrl = (url: string) => proxyFor(settings, new URL(url)) ?? "";
  return new ProxyAgent({ ca, rejectUnauthorized, keepAlive: true, getProxyForUrl });
}
