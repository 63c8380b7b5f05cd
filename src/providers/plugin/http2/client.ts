// As much of an HTTP/2 client as gRPC needs. A large plan is tens of thousands of small calls, and through node:http2,
// with its streams and events, each took the engine about three times the CPU.
import type { Duplex } from "node:stream";
import {
  contentOf,
  decodeSettings,
  encodeSettings,
  FLAG,
  type Frame,
  joinFrames,
  LARGEST_PAYLOAD,
  SETTING,
  splitFrames,
  TYPE,
  uint32,
} from "./frames.ts";
import { decodeHeaders } from "./headers.ts";

export interface Request {
  /** From `encodeHeaders`. */
  readonly headers: Buffer;
  /** Never empty. */
  readonly body: Buffer;
  onData(chunk: Buffer): void;
  /** Called once: with the headers that ended the reply, or with why there were none. */
  onEnd(outcome: ReadonlyMap<string, string> | string): void;
}

/** Flow control, of a stream or, with the id 0, of the connection. */
interface Flow {
  readonly id: number;
  /** How much more the server will take. */
  window: number;
  /** Since the server's own window was last topped up. */
  received: number;
}

interface Stream extends Flow {
  readonly request: Request;
  unsent: Buffer;
  /** The parts so far of the headers that end the reply. */
  trailers: Buffer[] | undefined;
}

const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const DEFAULT_WINDOW = 65_535;
/** Large enough that a schema of many megabytes never waits for flow control. */
const OUR_WINDOW = 2 ** 30;
const PING_DELAY_MS = 20;
const NOTHING: Buffer = Buffer.alloc(0);

export class Http2Client {
  readonly #socket: Duplex;
  readonly #connection: Flow = { id: 0, window: DEFAULT_WINDOW, received: 0 };
  readonly #streams = new Map<number, Stream>();
  /** Streams that wait for a window, and requests that wait for a stream. */
  readonly #blocked = new Set<Stream>();
  readonly #queued: Request[] = [];
  readonly #output: Frame[] = [];
  #input = NOTHING;
  #nextId = 1;
  /** Undefined until the server has sent its settings. */
  #maxStreams: number | undefined;
  #initialWindow = DEFAULT_WINDOW;
  /** Why no more requests can be made. */
  #refusal: string | undefined;
  /** Every call that goes well ends with the same bytes. */
  #lastTrailers: { readonly block: Buffer; readonly headers: ReadonlyMap<string, string> } | undefined;

  constructor(socket: Duplex) {
    this.#socket = socket;
    socket.on("data", (chunk: Buffer) => this.#read(chunk));
    socket.on("error", (error) => this.close(error.message)).on("close", () => this.close());
    socket.write(PREFACE);
    const settings = encodeSettings(
      [SETTING.tableSize, 0],
      [SETTING.enablePush, 0],
      [SETTING.initialWindow, OUR_WINDOW],
    );
    this.#send(TYPE.settings, 0, 0, settings);
    this.#send(TYPE.window, 0, 0, uint32(OUR_WINDOW - DEFAULT_WINDOW));
  }

  request(request: Request): void {
    if (this.#refusal !== undefined) request.onEnd(this.#refusal);
    else if (this.#hasRoom()) this.#open(request);
    else this.#queued.push(request);
  }

  close(reason = "the connection closed"): void {
    this.#socket.destroy();
    this.#refuseAfter(0, reason);
  }

  #hasRoom(): boolean {
    return this.#streams.size < (this.#maxStreams ?? 0);
  }

  #open(request: Request): void {
    const id = this.#nextId;
    this.#nextId += 2;
    const stream = { id, window: this.#initialWindow, received: 0, request, unsent: request.body, trailers: undefined };
    this.#streams.set(id, stream);
    this.#send(TYPE.headers, FLAG.endHeaders, id, request.headers);
    this.#sendBody(stream);
  }

  #sendBody(stream: Stream): void {
    while (stream.unsent.length > 0) {
      const { unsent } = stream;
      const size = Math.min(unsent.length, LARGEST_PAYLOAD, stream.window, this.#connection.window);
      if (size <= 0) return void this.#blocked.add(stream);
      const isLast = size === unsent.length;
      this.#send(TYPE.data, isLast ? FLAG.endStream : 0, stream.id, isLast ? unsent : unsent.subarray(0, size));
      stream.unsent = isLast ? NOTHING : unsent.subarray(size);
      stream.window -= size;
      this.#connection.window -= size;
    }
    this.#blocked.delete(stream);
  }

  /** The frames of one turn go in one write. */
  #send(type: number, flags: number, id: number, payload: Buffer): void {
    if (this.#output.length === 0) process.nextTick(() => this.#socket.write(joinFrames(this.#output.splice(0))));
    this.#output.push({ type, flags, id, payload });
  }

  #read(chunk: Buffer): void {
    try {
      const bytes = this.#input.length === 0 ? chunk : Buffer.concat([this.#input, chunk]);
      this.#input = splitFrames(bytes, (frame) => this.#take(frame));
    } catch (caught) {
      if (!(caught instanceof RangeError)) throw caught;
      this.close("it does not speak HTTP/2");
    }
    for (const stream of this.#blocked) this.#sendBody(stream);
    while (this.#queued.length > 0 && this.#hasRoom()) this.#open(this.#queued.shift()!);
  }

  #take(frame: Frame): void {
    const { type, flags, id, payload } = frame;
    const stream = this.#streams.get(id);
    if (type === TYPE.data) this.#count(this.#connection, payload.length);
    if (stream) this.#takeReply(stream, frame);
    else if (type === TYPE.window && id === 0) this.#connection.window += payload.readUInt32BE();
    else if (type === TYPE.settings && !(flags & FLAG.ack)) this.#adopt(decodeSettings(payload));
    else if (type === TYPE.ping && !(flags & FLAG.ack)) this.#answerPing(payload);
    else if (type === TYPE.goAway) this.#refuseAfter(payload.readUInt32BE(), "it is closing the connection");
  }

  /** Go pings whenever data comes and no ping is open, so prompt answers would double the writes of both sides. */
  #answerPing(payload: Buffer): void {
    setTimeout(() => this.#send(TYPE.ping, FLAG.ack, 0, payload), PING_DELAY_MS).unref();
  }

  #takeReply(stream: Stream, frame: Frame): void {
    const { type, flags, payload } = frame;
    if (type === TYPE.headers && flags & FLAG.endStream) stream.trailers = [];
    if (type === TYPE.data) {
      this.#count(stream, payload.length);
      stream.request.onData(contentOf(frame));
      if (flags & FLAG.endStream) this.#end(stream, new Map());
    } else if (stream.trailers && (type === TYPE.headers || type === TYPE.continuation)) {
      stream.trailers.push(contentOf(frame));
      if (flags & FLAG.endHeaders) this.#end(stream, this.#decodeTrailers(stream.trailers));
    } else if (type === TYPE.window) stream.window += payload.readUInt32BE();
    else if (type === TYPE.reset) this.#end(stream, `it dropped the call, with the code ${payload.readUInt32BE()}`);
  }

  #decodeTrailers(parts: readonly Buffer[]): ReadonlyMap<string, string> {
    const block = parts.length === 1 ? parts[0]! : Buffer.concat(parts);
    if (!this.#lastTrailers?.block.equals(block)) this.#lastTrailers = { block, headers: decodeHeaders(block) };
    return this.#lastTrailers.headers;
  }

  #count(flow: Flow, bytes: number): void {
    flow.received += bytes;
    if (flow.received < OUR_WINDOW / 2) return;
    this.#send(TYPE.window, 0, flow.id, uint32(flow.received));
    flow.received = 0;
  }

  #adopt(settings: ReadonlyMap<number, number>): void {
    this.#maxStreams = settings.get(SETTING.maxStreams) ?? this.#maxStreams ?? Infinity;
    const growth = (settings.get(SETTING.initialWindow) ?? this.#initialWindow) - this.#initialWindow;
    this.#initialWindow += growth;
    for (const stream of this.#streams.values()) stream.window += growth;
    this.#send(TYPE.settings, FLAG.ack, 0, NOTHING);
  }

  /** The streams up to `lastId` will still be answered. */
  #refuseAfter(lastId: number, reason: string): void {
    this.#refusal ??= reason;
    for (const stream of this.#streams.values()) if (stream.id > lastId) this.#end(stream, this.#refusal);
    for (const request of this.#queued.splice(0)) request.onEnd(this.#refusal);
  }

  #end(stream: Stream, outcome: ReadonlyMap<string, string> | string): void {
    this.#streams.delete(stream.id);
    this.#blocked.delete(stream);
    stream.request.onEnd(outcome);
  }
}
