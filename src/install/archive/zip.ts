import fs from "node:fs";
import { crc32, createInflateRaw } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { pipeWithErrors } from "./pipe.ts";
import { checkSize, type TreeWriter } from "./tree-writer.ts";

const LONGEST_LINK = 4096;
const DEFLATED = 8;
/** A provider runs to hundreds of megabytes, and each chunk costs a trip to another thread. */
const CHUNK_BYTES = 2 * 1024 * 1024;

export async function unzip(file: string, tree: TreeWriter, signal: AbortSignal): Promise<void> {
  const zip = await yauzl.openPromise(file, { autoClose: false });
  try {
    for await (const entry of zip.eachEntry()) await extract(entry, contentOf(file, zip, entry), tree, signal);
  } finally {
    zip.close();
  }
}

async function extract(
  entry: Entry,
  content: AsyncIterable<Buffer>,
  tree: TreeWriter,
  signal: AbortSignal,
): Promise<void> {
  const { fileName, externalFileAttributes, uncompressedSize } = entry;
  if (fileName.endsWith("/")) return tree.folder(fileName);
  checkSize(uncompressedSize);
  const mode = externalFileAttributes >>> 16;
  const isLink = (mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK && uncompressedSize <= LONGEST_LINK;
  if (!isLink) tree.file(fileName, mode);
  let [checksum, bytes, target] = [0, 0, ""];
  for await (const chunk of content) {
    signal.throwIfAborted();
    if ((bytes += chunk.length) > uncompressedSize) break;
    checksum = crc32(chunk, checksum);
    if (isLink) target += chunk.toString();
    else tree.write(chunk);
  }
  if (bytes !== uncompressedSize || checksum !== entry.crc32) throw new Error(`its entry "${fileName}" is damaged`);
  if (isLink) tree.symbolicLink(fileName, target);
}

async function* contentOf(file: string, zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  const { compressedSize, uncompressedSize, compressionMethod } = entry;
  if (uncompressedSize <= CHUNK_BYTES || compressionMethod !== DEFLATED)
    return yield* await zip.openReadStreamPromise(entry);
  const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const packed = fs.createReadStream(file, { start, end: start + compressedSize - 1, highWaterMark: CHUNK_BYTES });
  try {
    yield* pipeWithErrors(packed, createInflateRaw({ chunkSize: CHUNK_BYTES }));
  } finally {
    packed.destroy();
  }
}
