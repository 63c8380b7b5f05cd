import { constants } from "node:fs";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { checkSize, type TreeWriter } from "./tree-writer.ts";

const LONGEST_LINK = 4096;

export async function unzip(file: string, tree: TreeWriter, signal: AbortSignal): Promise<void> {
  const zip = await promisify<string, yauzl.Options, ZipFile>(yauzl.open)(file, {
    lazyEntries: true,
    autoClose: false,
  });
  try {
    await new Promise((resolve, reject) => {
      zip.on("entry", (entry) => extract(zip, entry, tree, signal).then(() => zip.readEntry(), reject));
      zip.on("end", resolve).on("error", reject).readEntry();
    });
  } finally {
    zip.close();
  }
}

async function extract(zip: ZipFile, entry: Entry, tree: TreeWriter, signal: AbortSignal): Promise<void> {
  const { fileName, externalFileAttributes, uncompressedSize } = entry;
  if (fileName.endsWith("/")) return tree.folder(fileName);
  checkSize(uncompressedSize);
  const mode = externalFileAttributes >>> 16;
  const content = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  if ((mode & constants.S_IFMT) === constants.S_IFLNK && uncompressedSize <= LONGEST_LINK) {
    return tree.symbolicLink(fileName, await text(content));
  }
  tree.file(fileName, mode);
  let checksum = 0;
  for await (const chunk of content) {
    signal.throwIfAborted();
    checksum = crc32(chunk, checksum);
    tree.write(chunk);
  }
  if (checksum !== entry.crc32) throw new Error(`its entry "${fileName}" is damaged`);
}
