import type { Readable } from "node:stream";

/** An unfinished line is reported after this silence, since it may be a prompt, or when it gets this long. */
const SILENCE_MS = 100;
const LONGEST_LINE = 1024 * 1024;

/** Reports each line of the stream that is not blank. Call the function returned when the stream is done with. */
export function reportLines(stream: Readable, output: (line: string) => void): () => void {
  let unfinished = "";
  let timer: NodeJS.Timeout | undefined;
  const report = (line: string) => {
    if (line.trimEnd() !== "") output(line.trimEnd());
  };
  const flush = () => {
    clearTimeout(timer);
    report(unfinished);
    unfinished = "";
  };
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    clearTimeout(timer);
    const lines = chunk.split(/[\r\n]/);
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) report(line);
    if (unfinished.length > LONGEST_LINE) flush();
    else if (unfinished !== "") timer = setTimeout(flush, SILENCE_MS);
  });
  return flush;
}
