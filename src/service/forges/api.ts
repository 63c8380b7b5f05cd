// Requests to a forge, with its paging and its rate limits. Nothing is tried again here: the caller comes back later.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { $ZodError } from "zod/v4/core";
import type { HttpClient } from "../../net/client.ts";
import { bytesOf, type Response } from "../../net/model.ts";
import { plainFault, remedyFor } from "../../net/retry.ts";
import { VERSION } from "../../runtime/version.ts";

/** What GitHub asks for when it names no time. */
const USUAL_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;
const LONGEST_EXCERPT = 300;

const REMEDIES: Readonly<Record<number, string>> = {
  401: "Give the repository a valid token.",
  403: "Check the token's permissions.",
  404: "Check the repository's url and apiUrl, and that the token may see it.",
};

export class ForgeError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export class RateLimited extends ForgeError {}

export interface ApiOptions {
  readonly http: HttpClient;
  readonly apiUrl: string;
  readonly token: string;
  readonly signal: AbortSignal;
  /** May throw, to prevent the write. */
  beforeWrite(): Promise<void>;
}

export interface Dialect {
  readonly headers?: Readonly<Record<string, string>>;
  readonly msBetweenWrites?: number;
}

export class ForgeApi {
  #resumeAt = 0;
  #nextWriteAt = 0;

  constructor(
    private readonly options: ApiOptions,
    private readonly dialect: Dialect = {},
  ) {}

  /** How long the forge wants no more requests. */
  get waitMs(): number {
    return Math.max(0, this.#resumeAt - Date.now());
  }

  async get<T>(path: string, schema: z.ZodMiniType<T>): Promise<T> {
    return parse(await this.#send("GET", this.#urlOf(path)), schema);
  }

  async list<T>(path: string, schema: z.ZodMiniType<T>): Promise<T[]> {
    const [url, items] = [this.#urlOf(path), [] as T[]];
    for (;;) {
      const reply = await this.#send("GET", url);
      items.push(...parse(reply, z.array(schema)));
      const next = /<([^>]+)>;\s*rel="next"/.exec(String(reply.headers.link))?.[1];
      if (!next) return items;
      // Only the query: a forge names itself by its public address, which may not be the one that we were given.
      url.search = new URL(next, url).search;
    }
  }

  async write(method: string, path: string, body: object): Promise<void> {
    const { signal, beforeWrite } = this.options;
    await sleep(Math.max(0, this.#nextWriteAt - Date.now()), undefined, { signal });
    await beforeWrite();
    this.#nextWriteAt = Date.now() + (this.dialect.msBetweenWrites ?? 0);
    await this.#send(method, this.#urlOf(path), JSON.stringify(body));
  }

  #urlOf(path: string): URL {
    return new URL(this.options.apiUrl + path);
  }

  async #send(method: string, url: URL, body?: string): Promise<Reply> {
    if (this.waitMs > 0) throw this.#rateLimited();
    const { http, token, signal } = this.options;
    const headersFor = ({ origin }: URL) => ({
      accept: "application/json",
      "user-agent": `terrane/${VERSION}`,
      "content-type": body && "application/json",
      authorization: origin === url.origin ? `Bearer ${token}` : undefined,
      ...this.dialect.headers,
    });
    const request = `${method} ${url.origin}${url.pathname}`;
    let reply: Reply;
    try {
      const response = await http.follow({ method, url, body, signal }, headersFor);
      reply = { request, status: response.status, headers: response.headers, text: String(await bytesOf(response)) };
    } catch (caught) {
      const fault = plainFault(caught as Error);
      throw new ForgeError(`${request} failed: ${fault.message}. ${remedyFor(fault) ?? "Check that the forge is up."}`);
    }

    const { status, text } = reply;
    const waitMs = waitAskedBy(reply);
    if (waitMs !== undefined) this.#resumeAt = Date.now() + Math.min(Math.max(waitMs, 1000), LONGEST_WAIT_MS);
    if (status < 300) return reply;
    if (waitMs !== undefined) throw this.#rateLimited();
    const excerpt = text.replaceAll(token, "(token)").replace(/\s+/g, " ").slice(0, LONGEST_EXCERPT).trim();
    throw new ForgeError(`${request} gave ${status}: ${excerpt} ${REMEDIES[status] ?? ""}`.trim(), status);
  }

  #rateLimited(): RateLimited {
    return new RateLimited(`The forge wants no more requests until ${new Date(this.#resumeAt).toISOString()}.`);
  }
}

interface Reply extends Pick<Response, "status" | "headers"> {
  readonly request: string;
  readonly text: string;
}

/** GitHub's headers start with "x-", and GitLab's do not. A reply that succeeded may have used up the quota. */
function waitAskedBy({ status, headers, text }: Reply): number | undefined {
  const limit = (name: string) => headers[`x-ratelimit-${name}`] ?? headers[`ratelimit-${name}`];
  // By the forge's clock, since ours may differ.
  const until = (time: number) => time - (Date.parse(headers.date ?? "") || Date.now());
  const known = (ms: number) => (Number.isNaN(ms) ? USUAL_WAIT_MS : ms);
  const after = headers["retry-after"];
  if (after && status >= 400) return known(/^\d+$/.test(after) ? 1000 * Number(after) : until(Date.parse(after)));
  if (limit("remaining") === "0") return known(until(1000 * Number(limit("reset"))));
  return status === 429 || (status === 403 && /rate limit/i.test(text)) ? USUAL_WAIT_MS : undefined;
}

function parse<T>({ request, text }: Reply, schema: z.ZodMiniType<T>): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (caught) {
    const at = caught instanceof $ZodError ? ` at "${caught.issues[0]!.path.join(".")}"` : "";
    throw new ForgeError(`${request} gave an unexpected reply${at}. Check the repository's forge and apiUrl.`);
  }
}

export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (caught) {
    if (caught instanceof ForgeError && caught.status === 404) return undefined;
    throw caught;
  }
}
