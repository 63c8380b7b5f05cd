/** Aligns rows of cells: the first `labels` columns to the left, the others to the right. */
export function table(rows, labels = 1) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column] ?? "").length)));
  const pad = (cell, column) => String(cell)[column < labels ? "padEnd" : "padStart"](widths[column]);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
