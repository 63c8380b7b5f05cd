// How gRPC puts messages in a stream of bytes.

/** A flag for compression, which we never offer, and the length. */
const PREFIX_BYTES = 5;

export function framed(message: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  frame[0] = 0;
  frame.writeUInt32BE(message.length, 1);
  frame.set(message, PREFIX_BYTES);
  return frame;
}

/** Turns chunks into messages. Chunks are joined only when a prefix or a message is whole, so each is copied once. */
export function unframing(onMessage: (message: Buffer) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = PREFIX_BYTES;
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    while (held >= needed) {
      const data = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks, held);
      needed = PREFIX_BYTES + data.readUInt32BE(1);
      chunks = [data];
      if (held < needed) return;
      onMessage(data.subarray(PREFIX_BYTES, needed));
      held -= needed;
      chunks = held === 0 ? [] : [data.subarray(needed)];
      needed = PREFIX_BYTES;
    }
  };
}
