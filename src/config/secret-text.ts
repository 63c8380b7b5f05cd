import type { SourceFile } from "../diagnostics/source.ts";

/**
 * A copy of the file for messages to quote, in which the spans (in order, and apart) are starred out. Every offset
 * stays the same, and so do the quotes and brackets that show what went wrong.
 */
export function maskSpans(file: SourceFile, spans: readonly { start: number; end: number }[]): SourceFile {
  if (spans.length === 0) return file;
  let text = "";
  for (const { start, end } of spans) {
    text += file.text.slice(text.length, start) + file.text.slice(start, end).replace(/[^\s"=,[\]{}]/g, "*");
  }
  return { name: file.name, text: text + file.text.slice(text.length) };
}
