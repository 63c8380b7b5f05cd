import fs from "node:fs";
import { PassThrough, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { list, type ReadEntry } from "tar";
import { checkSize, type TreeWriter } from "./tree-writer.ts";

type Decompress = (packed: Readable) => Promise<NodeJS.ReadableStream>;

const DECOMPRESSORS = {
  tar: async (packed) => packed,
  async gz(packed) {
    // Not `compose`, which on Node 20 can let the error of a cut file go uncaught.
    const gunzip = createGunzip();
    return packed.on("error", (error) => gunzip.destroy(error)).pipe(gunzip);
  },
  async bz2(packed) {
    // The library's stream is of the old kind, which a pipeline takes for one that closed early.
    const [plain, bunzip] = [new PassThrough(), (await import("unbzip2-stream")).default()];
    for (const stream of [packed, bunzip]) stream.on("error", (error) => plain.destroy(error));
    return packed.pipe(bunzip).pipe(plain);
  },
  async xz(packed) {
    const { XzReadableStream } = (await import("xz-decompress")).default;
    return Readable.from(new XzReadableStream(Readable.toWeb(packed)));
  },
} satisfies Record<string, Decompress>;

export type Compression = keyof typeof DECOMPRESSORS;

/** Decompresses into `spare` first, so that a cut or damaged file is noticed before anything is unpacked. */
export async function untar(
  file: string,
  compression: Compression,
  spare: string,
  tree: TreeWriter,
  signal: AbortSignal,
) {
  await pipeline(await DECOMPRESSORS[compression](fs.createReadStream(file)), limited, fs.createWriteStream(spare), {
    signal,
  });
  list({ file: spare, sync: true, strict: true, onReadEntry: (entry) => extract(entry, tree) });
}

async function* limited(chunks: AsyncIterable<string | Buffer>) {
  let bytes = 0;
  for await (const chunk of chunks) {
    checkSize((bytes += chunk.length));
    yield chunk;
  }
}

function extract(entry: ReadEntry, tree: TreeWriter): void {
  const { type, path, linkpath = "", mode = 0 } = entry;
  if (type === "Directory") tree.folder(path);
  else if (type === "SymbolicLink") tree.symbolicLink(path, linkpath);
  else if (type === "Link") tree.hardLink(path, linkpath);
  else if (type.endsWith("File")) {
    tree.file(path, mode);
    entry.on("data", (chunk) => tree.write(chunk));
  } else throw new Error(`its entry "${path}" is not a file, a folder or a link`);
}
