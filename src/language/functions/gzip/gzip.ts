// Gzip with the very bytes that Go's default level gives. zlib's are as valid, but they differ, and a changed
// `base64gzip` in `user_data` replaces a machine. So every choice here, ties included, is the one that Go makes.
import { crc32 } from "node:zlib";
import { BitWriter } from "./bits.ts";
import { writeBlock, writeStored } from "./blocks.ts";
import { findBlocks } from "./matches.ts";

const HEADER = Buffer.from("1f8b08000000000000ff", "hex");
const NOTHING = new Uint8Array();

export function gzip(input: Uint8Array): Buffer {
  const bits = new BitWriter();
  for (const block of findBlocks(input)) writeBlock(bits, block);
  // The peers flush the stream and then close it, and each adds an empty block.
  writeStored(bits, NOTHING, false);
  writeStored(bits, NOTHING, true);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc32(input));
  trailer.writeUInt32LE(input.length, 4);
  return Buffer.concat([HEADER, bits.bytes(), trailer]);
}
