// As much of HPACK (RFC 7541) as a gRPC client needs when neither side keeps a table of earlier headers.

/** The Huffman code is canonical, so the characters of each length, in order, define it. gRPC sends only these. */
const BY_CODE_LENGTH: Readonly<Record<number, string>> = {
  5: "012aceiost",
  6: " %-./3456789=A_bdfghlmnpru",
  7: ":BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz",
  8: "&*,;XZ",
  10: '!"()?',
  11: "'+|",
  12: "#>",
  13: "\0$@[]~",
  14: "^}",
  15: "<`{",
  19: "\\",
};

/** Names and values must be shorter than 127 characters. */
export function encodeHeaders(headers: Readonly<Record<string, string>>): Buffer {
  const literal = (text: string) => String.fromCharCode(text.length) + text;
  const fields = Object.entries(headers).map(([name, value]) => `\0${literal(name)}${literal(value)}`);
  return Buffer.from(fields.join(""), "latin1");
}

/** Leaves out the headers whose names are in the static table. None of gRPC's own is. */
export function decodeHeaders(block: Buffer): Map<string, string> {
  let at = 0;

  function integer(prefixBits: number): number {
    const full = (1 << prefixBits) - 1;
    let value = block.readUInt8(at++) & full;
    for (let scale = 1, more = value === full; more; scale *= 128) {
      value += (block.readUInt8(at) & 127) * scale;
      more = block[at++]! > 127;
    }
    return value;
  }

  function text(): string {
    const isCoded = block[at]! > 127;
    const length = integer(7);
    const bytes = block.subarray(at, (at += length));
    return isCoded ? fromHuffman(bytes) : bytes.toString();
  }

  const headers = new Map<string, string>();
  while (at < block.length) {
    const first = block[at]!;
    if (first >= 0x80) integer(7);
    else if (first >> 5 === 1) integer(5);
    else if (integer(first >= 0x40 ? 6 : 4) === 0) headers.set(text(), text());
    else text();
  }
  return headers;
}

function fromHuffman(bytes: Buffer): string {
  let text = "";
  let length = 0;
  // The place of the bits so far among the codes of their length.
  let rank = 0;
  for (const byte of bytes) {
    for (let bit = 7; bit >= 0; bit--) {
      rank = 2 * rank + ((byte >> bit) & 1);
      const characters = BY_CODE_LENGTH[++length] ?? "";
      if (rank < characters.length) [text, rank, length] = [text + characters[rank], 0, 0];
      else rank -= characters.length;
    }
  }
  return text;
}
