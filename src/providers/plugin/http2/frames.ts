// HTTP/2's frames (RFC 9113): a length, a type, flags and a stream's id, then the payload.

export const TYPE = { data: 0, headers: 1, reset: 3, settings: 4, ping: 6, goAway: 7, window: 8, continuation: 9 };
export const FLAG = { endStream: 1, ack: 1, endHeaders: 4, padded: 8, priority: 32 };
export const SETTING = { tableSize: 1, enablePush: 2, maxStreams: 3, initialWindow: 4 };

/** The most that either side may send in a frame, unless the other allows more. */
export const LARGEST_PAYLOAD = 16_384;
const HEAD_BYTES = 9;
const PRIORITY_BYTES = 5;
const SETTING_BYTES = 6;

export interface Frame {
  readonly type: number;
  readonly flags: number;
  readonly id: number;
  readonly payload: Buffer;
}

export function joinFrames(frames: readonly Frame[]): Buffer {
  const bytes = Buffer.allocUnsafe(frames.reduce((sum, { payload }) => sum + HEAD_BYTES + payload.length, 0));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  for (const { type, flags, id, payload } of frames) {
    view.setUint32(at, (payload.length << 8) | type);
    view.setUint8(at + 4, flags);
    view.setUint32(at + 5, id);
    bytes.set(payload, at + HEAD_BYTES);
    at += HEAD_BYTES + payload.length;
  }
  return bytes;
}

/** Gives back the start of a frame that is not whole yet. */
export function splitFrames(bytes: Buffer, onFrame: (frame: Frame) => void): Buffer {
  let at = 0;
  while (at + HEAD_BYTES <= bytes.length) {
    const length = bytes.readUIntBE(at, 3);
    if (length > LARGEST_PAYLOAD) throw new RangeError("a frame is too large");
    const end = at + HEAD_BYTES + length;
    if (end > bytes.length) break;
    const payload = bytes.subarray(at + HEAD_BYTES, end);
    onFrame({ type: bytes[at + 3]!, flags: bytes[at + 4]!, id: bytes.readUInt32BE(at + 5), payload });
    at = end;
  }
  return bytes.subarray(at);
}

/** Of a frame of data or of headers, without its padding and priority. */
export function contentOf({ flags, payload }: Frame): Buffer {
  const padded = flags & FLAG.padded ? payload.subarray(1, payload.length - payload.readUInt8()) : payload;
  return flags & FLAG.priority ? padded.subarray(PRIORITY_BYTES) : padded;
}

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

export function encodeSettings(...settings: (readonly [id: number, value: number])[]): Buffer {
  return Buffer.concat(settings.flatMap(([id, value]) => [Buffer.of(0, id), uint32(value)]));
}

export function decodeSettings(payload: Buffer): ReadonlyMap<number, number> {
  const settings = new Map<number, number>();
  for (let at = 0; at < payload.length; at += SETTING_BYTES) {
    settings.set(payload.readUInt16BE(at), payload.readUInt32BE(at + 2));
  }
  return settings;
}
