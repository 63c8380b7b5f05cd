import { structuredPatch } from "diff";

/** The search for a shortest diff is quadratic in its length. Past this many lines, the whole file is replaced. */
const LONGEST_SEARCH = 4000;

/** A change as `diff -u` writes it. */
export function unifiedDiff(name: string, before: string, after: string): string {
  const patch = structuredPatch(name, name, before, after, "", "", { context: 3, maxEditLength: LONGEST_SEARCH });
  let text = `--- old/${name}\n+++ new/${name}\n`;
  for (const { oldStart, oldLines, newStart, newLines, lines } of patch?.hunks ?? [replacement(before, after)]) {
    text += `@@ -${span(oldStart, oldLines)} +${span(newStart, newLines)} @@\n${lines.join("\n")}\n`;
  }
  return text;
}

function replacement(before: string, after: string) {
  const removed = structuredLines(before, "-");
  const added = structuredLines(after, "+");
  return {
    oldStart: 1,
    oldLines: removed.count,
    newStart: 1,
    newLines: added.count,
    lines: removed.lines.concat(added.lines),
  };
}

function structuredLines(text: string, sign: string): { count: number; lines: string[] } {
  const lines = text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => sign + line);
  return { count: lines.length, lines: text.endsWith("\n") ? lines : [...lines, "\\ No newline at end of file"] };
}

function span(start: number, count: number): string {
  return count === 1 ? `${start}` : `${start},${count}`;
}
