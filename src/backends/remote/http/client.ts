import { STATUS_CODES } from "node:http";
import type { Dispatcher } from "undici";
import { dispatcherFor, proxyOf, trustedCertificates } from "../network.ts";
import { md5Of } from "../note.ts";
import { isTransient, plainFault, request, type Service, statusError } from "../service.ts";
import type { Settings } from "../settings.ts";

const REMEDIES = {
  401: 'Check "username" and "password", or TF_HTTP_USERNAME and TF_HTTP_PASSWORD.',
  403: "The server does not allow this with the credentials that were given.",
  404: "Check the backend's addresses.",
  405: 'Check "update_method", "lock_method" and "unlock_method".',
  409: "The state may be locked by another run.",
  423: "The state is locked by another run.",
};

export interface Route {
  readonly method: string;
  readonly url: URL;
}

export interface Reply {
  readonly status: number;
  readonly body: Buffer;
}

/** Without the password and the query, which may be secret. A digest of the query keeps addresses apart. */
export function shownUrl({ origin, pathname, search }: URL): string {
  return `${origin}${pathname}${search && `?[${md5Of(search).slice(0, 8)}]`}`;
}

export class HttpClient {
  readonly #settings: Settings;
  readonly #service: Service;
  readonly #headers: Readonly<Record<string, string>>;
  readonly #tls: ReturnType<typeof tlsOptions>;
  /** By proxy. */
  readonly #dispatchers = new Map<string | undefined, Promise<Dispatcher>>();

  constructor(settings: Settings) {
    const count = (name: string) => settings.count(name, `TF_HTTP_${name.toUpperCase()}`);
    this.#settings = settings;
    this.#headers = headersOf(settings);
    this.#tls = tlsOptions(settings);
    this.#service = {
      faultOf: plainFault,
      isTransient: (fault) => isTransient(fault) || fault.code === "BadDigest",
      remedies: REMEDIES,
      backoff: {
        retries: count("retry_max") ?? 2,
        firstMs: 1000 * (count("retry_wait_min") ?? 1),
        longestMs: 1000 * (count("retry_wait_max") ?? 30),
      },
    };
  }

  /** Fails unless the status is a success or one of `expected`. */
  send(action: string, route: Route, body: Uint8Array | undefined, expected: readonly number[]): Promise<Reply> {
    return request(this.#service, action, async () => {
      const reply = await this.#exchange(route, body);
      const { statusCode: status, headers } = reply;
      const bytes = Buffer.from(await reply.body.arrayBuffer());
      if (status >= 300 && !expected.includes(status)) {
        // Not its body, which may echo the state.
        throw statusError(status, STATUS_CODES[status] ?? "Refused", 1000 * Number(headers["retry-after"]) || 0);
      }
      const digest = route.method === "GET" && status === 200 && headers["content-md5"];
      if (digest && digest !== md5Of(bytes, "base64")) {
        throw Object.assign(new Error("The reply does not match its Content-MD5"), { code: "BadDigest" });
      }
      return { status, body: bytes };
    });
  }

  async close(): Promise<void> {
    for await (const dispatcher of this.#dispatchers.values()) await dispatcher.destroy();
  }

  async #exchange({ method, url }: Route, body: Uint8Array | undefined): Promise<Dispatcher.ResponseData> {
    const undici = await import("undici");
    const proxy = proxyOf(this.#settings, url);
    if (!this.#dispatchers.has(proxy)) this.#dispatchers.set(proxy, dispatcherFor(proxy, this.#tls));
    const inUrl = url.username && basicAuth(decodeURIComponent(url.username), decodeURIComponent(url.password));
    return undici.request(url, {
      method: method as Dispatcher.HttpMethod,
      body,
      headers: {
        ...inUrl,
        ...this.#headers,
        ...(body && { "content-type": "application/json", "content-md5": md5Of(body, "base64") }),
      },
      dispatcher: await this.#dispatchers.get(proxy),
      maxRedirections: 10,
    });
  }
}

function basicAuth(username: string, password = ""): Record<string, string> {
  return { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` };
}

function headersOf(settings: Settings): Record<string, string> {
  const given = Object.fromEntries(settings.pairs("headers").map(([name, value]) => [name.toLowerCase(), value]));
  const username = settings.text("username", "TF_HTTP_USERNAME");
  const reserved = ["content-type", "content-md5", ...(username ? ["authorization"] : [])];
  const clash = reserved.find((name) => name in given);
  if (clash) settings.refuse("headers", `cannot hold "${clash}", which the backend sets itself`);
  const login = username && basicAuth(username, settings.text("password", "TF_HTTP_PASSWORD"));
  return { "user-agent": "terrane", ...given, ...login };
}

function tlsOptions(settings: Settings) {
  const pem = (name: string) => settings.text(name, `TF_HTTP_${name.toUpperCase()}`);
  const [cert, key] = [pem("client_certificate_pem"), pem("client_private_key_pem")];
  if (!cert !== !key) settings.refuse("client_certificate_pem", 'and "client_private_key_pem" must be set together');
  const ca = pem("client_ca_certificate_pem") ?? trustedCertificates(settings);
  return { ca, cert, key, rejectUnauthorized: !settings.flag("skip_cert_verification") };
}
