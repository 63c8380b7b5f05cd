// Programs for the tests to launch: a served provider, and an engine that does nothing but hold a plugin.
import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

export function bundle(contents, outfile) {
  buildSync({
    stdin: { contents, resolveDir: dirname(fileURLToPath(import.meta.url)) },
    banner: { js: `#!${process.execPath}` },
    outfile,
    bundle: true,
    platform: "node",
  });
  chmodSync(outfile, 0o755);
  return outfile;
}

export const buildNotesPlugin = (outfile) =>
  bundle(
    `import { serveProvider } from "../../src/providers/serve/serve.ts";
     import { notes } from "./notes.ts";
     require("node:fs").appendFileSync("launches", process.pid + "\\n");
     serveProvider(notes);`,
    outfile,
  );
