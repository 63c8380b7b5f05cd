import { BlockList, isIP } from "node:net";
import type { BackendContext } from "../backend.ts";

/** By the peers' rules, which Node's libraries lack: a name in NO_PROXY covers its subdomains, and ranges count. */
export function proxyFor(url: URL, env: BackendContext["env"]): string | undefined {
  const proxy = url.protocol === "https:" ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const exceptions = `localhost,127.0.0.0/8,::1/128,${env.NO_PROXY || env.no_proxy || ""}`.toLowerCase().split(",");
  if (!proxy || exceptions.some((exception) => covers(exception.trim(), url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(exception: string, url: URL): boolean {
  if (exception === "*") return true;
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (network) return inRange(host, network, Number(bits));
  const [, name = exception, port] = /^\[?(.+?)\]?:(\d+)$/.exec(isIP(exception) ? "" : exception) ?? [];
  if (name === "" || (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80")))) return false;
  return host === name || host.endsWith(`.${name.replace(/^\*?\./, "")}`);
}

function inRange(host: string, network: string, bits: number): boolean {
  const family = isIP(network) === 4 ? "ipv4" : "ipv6";
  if (!isIP(host) || isIP(host) !== isIP(network) || bits > (family === "ipv4" ? 32 : 128)) return false;
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}
