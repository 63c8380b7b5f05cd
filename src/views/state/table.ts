import { printable, type Style } from "../text/style.ts";

/** Columns, under their headings. */
export function renderTable(headings: readonly string[], rows: readonly (readonly string[])[], style: Style): string {
  const cells = [headings, ...rows].map((row) => row.map((cell) => printable(cell).replace(/[\n\t]/g, " ")));
  const widths = headings.map((_, column) => cells.reduce((width, row) => Math.max(width, row[column]!.length), 0));
  const [head, ...lines] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join("  ")
      .trimEnd(),
  );
  return `${[style.bold(head!), ...lines].join("\n")}\n`;
}
