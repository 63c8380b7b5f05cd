import { setTimeout as sleep } from "node:timers/promises";
import { fail } from "../diagnostics/diagnostic.ts";
import { type JsonInput, stringifyJson } from "../values/json.ts";

const RETRY_MS = 500;

export interface Patience {
  /** How long a request is repeated while the server is away. Only for requests that are safe to repeat. */
  readonly retryForMs?: number;
  readonly signal?: AbortSignal;
}

/** The API, for `terrane remote` and for a run's process. */
export class Client {
  constructor(
    readonly server: string,
    readonly token: string,
    private readonly patience: Patience = {},
  ) {}

  with(patience: Patience): Client {
    return new Client(this.server, this.token, { ...this.patience, ...patience });
  }

  async bytes(method: string, path: string, body?: JsonInput | Uint8Array): Promise<Buffer> {
    const { retryForMs = 0, signal } = this.patience;
    const request = {
      method,
      signal,
      redirect: "error",
      headers: { authorization: `Bearer ${this.token}` },
      body: body === undefined || body instanceof Uint8Array ? body : stringifyJson(body),
    } as RequestInit;
    for (const deadline = Date.now() + retryForMs; ; await sleep(RETRY_MS, undefined, { signal })) {
      const reply = await exchange(`${this.server}/v1${path}`, request);
      signal?.throwIfAborted();
      if (reply.status < 300) return reply.bytes;
      if (reply.status < 500) fail("The service refused", messageOf(reply));
      if (Date.now() >= deadline) fail("The service did not answer", `${this.server}: ${messageOf(reply)}`);
    }
  }

  /** Users' numbers become doubles here, so what is to show them takes the bytes. */
  async json<Reply>(method: string, path: string, body?: JsonInput): Promise<Reply> {
    return JSON.parse(String(await this.bytes(method, path, body)));
  }
}

interface Reply {
  readonly status: number;
  readonly bytes: Buffer;
  readonly fault?: string;
}

async function exchange(url: string, request: RequestInit): Promise<Reply> {
  try {
    const response = await fetch(url, request);
    return { status: response.status, bytes: Buffer.from(await response.arrayBuffer()) };
  } catch (caught) {
    // Only the cause: the error itself may quote a header.
    const { message, code } = ((caught as Error).cause ?? {}) as NodeJS.ErrnoException;
    const fault = `${message || code || "The request could not be sent"}. Check the address, and that the server runs.`;
    return { status: 503, bytes: Buffer.alloc(0), fault };
  }
}

function messageOf({ status, bytes, fault }: Reply): string {
  try {
    return fault ?? `${JSON.parse(String(bytes)).error.trim()} (${status})`;
  } catch {
    return `The reply had the status ${status}, and was not Terrane's. Check the address.`;
  }
}

/** Without a slash at its end. */
export function serverUrl(text: string, setting: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search)
    fail("Invalid server address", `${setting} must be an address such as https://terrane.example.com.`);
  return url.origin + url.pathname.replace(/\/$/, "");
}
