import type { Range, SourceFile } from "../../diagnostics/source.ts";

/** Text in the native syntax, and where it stands: a whole file, or the inside of a JSON string. */
export interface NativeSource {
  readonly text: string;
  range(start: number, end: number): Range;
}

export function wholeFile(file: SourceFile): NativeSource {
  return { text: file.text, range: (start, end) => ({ file, start, end }) };
}
