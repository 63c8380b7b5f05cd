import type { Duplex } from "node:stream";

/** Not `compose`, which on Node 20 can let the error of a cut file go uncaught. */
export function pipeWithErrors(source: NodeJS.ReadableStream, target: Duplex): Duplex {
  return source.on("error", (error) => target.destroy(error)).pipe(target);
}
