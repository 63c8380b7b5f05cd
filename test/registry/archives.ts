import { buffer } from "node:stream/consumers";
import { Header } from "tar";
import { ZipFile } from "yazl";

const SYMBOLIC_LINK = 0o120777;

/** Takes { name: content }, where { link: target } is a symbolic link. */
export function zipOf(files) {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(files)) {
    const isLink = Object.hasOwn(Object(content), "link");
    const options = { mode: isLink ? SYMBOLIC_LINK : 0o100755, mtime: new Date(2020, 0), compressionLevel: 1 };
    zip.addBuffer(Buffer.from(isLink ? content.link : content), name, options);
  }
  zip.end();
  return buffer(zip.outputStream);
}

/** As `zipOf`, with names exactly as given, and { hardLink: name } too. */
export function tarOf(files) {
  const blocks = Object.entries(files).flatMap(([path, content]) => {
    const isText = typeof content === "string";
    const body = Buffer.from(isText ? content : "");
    const linkpath = isText ? undefined : (content.link ?? content.hardLink);
    const type = isText ? "File" : content.link ? "SymbolicLink" : "Link";
    const header = new Header({ path, type, linkpath, size: body.length, mode: 0o644, mtime: new Date(0) });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}
