// The part of gRPC that plugins need: one request, answered by one message or by a stream of them.
import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from "node:http2";
import { unescape } from "node:querystring";
import type { Duplex } from "node:stream";
import { framed, unframing } from "./framing.ts";

/** Large enough that a schema of many megabytes never waits for flow control. */
const WINDOW_BYTES = 2 ** 30;
const UNIMPLEMENTED = "12";

/** How a call ended, if not well. */
export interface CallFailure {
  /** "broken": no status came, so the connection or the plugin is gone. */
  readonly kind: "broken" | "unimplemented" | "refused";
  readonly reason: string;
}

export class Channel {
  readonly #session: ClientHttp2Session;
  #sessionError: Error | undefined;

  constructor(socket: Duplex) {
    this.#session = connect("http://localhost", {
      createConnection: () => socket,
      settings: { initialWindowSize: WINDOW_BYTES, enablePush: false },
      // In megabytes. At the default of 10, a few large objects under way would have later calls refused.
      maxSessionMemory: 4096,
    });
    this.#session.once("connect", () => this.#session.setLocalWindowSize(WINDOW_BYTES));
    this.#session.on("error", (error) => (this.#sessionError ??= error));
  }

  call(path: string, request: Uint8Array, onMessage: (message: Buffer) => void): Promise<CallFailure | undefined> {
    if (this.#session.destroyed || this.#session.closed) return Promise.resolve(this.#broken(undefined));
    return new Promise((resolve) => {
      const stream = this.#session.request({
        ":method": "POST",
        ":path": path,
        "content-type": "application/grpc",
        te: "trailers",
      });
      let status: IncomingHttpHeaders | undefined;
      let streamError: Error | undefined;
      // A call that fails at once has its status in the headers, and no trailers.
      const noteStatus = (headers: IncomingHttpHeaders) => {
        if (headers["grpc-status"] !== undefined) status = headers;
      };
      const finish = () => resolve(status ? failureOf(status) : this.#broken(streamError));
      stream.on("response", noteStatus).on("trailers", noteStatus).on("data", unframing(onMessage));
      stream.on("error", (error) => (streamError = error));
      stream.on("end", () => status && finish()).on("close", finish);
      stream.end(framed(request));
    });
  }

  close(): void {
    this.#session.destroy();
  }

  #broken(streamError: Error | undefined): CallFailure {
    return { kind: "broken", reason: (this.#sessionError ?? streamError)?.message ?? "the connection closed" };
  }
}

function failureOf(status: IncomingHttpHeaders): CallFailure | undefined {
  const code = status["grpc-status"];
  if (code === "0") return undefined;
  const reason = unescape(String(status["grpc-message"] ?? `gRPC status ${code}`));
  return { kind: code === UNIMPLEMENTED ? "unimplemented" : "refused", reason };
}
