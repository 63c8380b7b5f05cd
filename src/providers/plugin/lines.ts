import { StringDecoder } from "node:string_decoder";

/** Turns chunks into lines. Call the result with no chunk at the end, for a last line that has no line break. */
export function splittingLines(onLine: (line: string) => void): (chunk?: Uint8Array) => void {
  const decoder = new StringDecoder();
  let unfinished = "";
  return (chunk) => {
    const lines = (chunk ? decoder.write(chunk as Buffer) : "\n").split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) if (line.trim() !== "") onLine(line.trimEnd());
  };
}
