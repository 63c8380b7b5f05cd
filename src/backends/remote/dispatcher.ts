import type { ConnectionOptions } from "node:tls";
import type { Dispatcher } from "undici";

/** `options.timeout` also limits the wait for a proxy's tunnel. */
export async function dispatcherFor(proxy: string | undefined, options: ConnectionOptions): Promise<Dispatcher> {
  const { Agent, Pool, ProxyAgent } = await import("undici");
  if (!proxy) return new Agent({ connect: options as object });
  const { ca, secureContext, timeout } = options;
  return new ProxyAgent({
    uri: proxy,
    requestTls: options as object,
    proxyTls: { ca, secureContext, timeout },
    clientFactory(origin, poolOptions) {
      const pool = new Pool(origin, { ...poolOptions, headersTimeout: timeout });
      const connect = pool.connect.bind(pool);
      // With a socket error's own code, undici would ask the proxy again for ever.
      const refuse = ({ message }: Error) => Promise.reject(new Error(`The proxy opened no tunnel (${message})`));
      return Object.assign(pool, { connect: (request: Dispatcher.ConnectOptions) => connect(request).catch(refuse) });
    },
  });
}
