// The part of gRPC that plugins need: one request, answered by one message or by a stream of them.
import { unescape } from "node:querystring";
import type { Duplex } from "node:stream";
import { framed, unframing } from "./framing.ts";
import { Http2Client } from "./http2/client.ts";
import { encodeHeaders } from "./http2/headers.ts";

const UNIMPLEMENTED = "12";

/** How a call ended, if not well. */
export interface CallFailure {
  /** "broken": no status came, so the connection or the plugin is gone. */
  readonly kind: "broken" | "unimplemented" | "refused";
  readonly reason: string;
}

export class Channel {
  readonly #client: Http2Client;
  readonly #headersByPath = new Map<string, Buffer>();

  constructor(socket: Duplex) {
    this.#client = new Http2Client(socket);
  }

  call(path: string, request: Uint8Array, onMessage: (message: Buffer) => void): Promise<CallFailure | undefined> {
    return new Promise((resolve) => {
      this.#client.request({
        headers: this.#headersByPath.get(path) ?? this.#newHeaders(path),
        body: framed(request),
        onData: unframing(onMessage),
        onEnd: (outcome) => resolve(failureOf(outcome)),
      });
    });
  }

  close(): void {
    this.#client.close();
  }

  #newHeaders(path: string): Buffer {
    const headers = encodeHeaders({
      ":method": "POST",
      ":scheme": "http",
      ":authority": "localhost",
      ":path": path,
      "content-type": "application/grpc",
      te: "trailers",
    });
    this.#headersByPath.set(path, headers);
    return headers;
  }
}

function failureOf(outcome: ReadonlyMap<string, string> | string): CallFailure | undefined {
  if (typeof outcome === "string") return { kind: "broken", reason: outcome };
  const code = outcome.get("grpc-status");
  if (code === undefined) return { kind: "broken", reason: "its reply has no status" };
  if (code === "0") return undefined;
  const reason = unescape(outcome.get("grpc-message") ?? `gRPC status ${code}`);
  return { kind: code === UNIMPLEMENTED ? "unimplemented" : "refused", reason };
}
