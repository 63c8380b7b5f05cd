import type { GraphNode } from "../project/graph.ts";
import { compareStrings } from "../values/key-order.ts";

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, String.raw`\$&`)}"`;
}

/** In Graphviz's language, with a box around each module. An arrow points at what must come first. */
export function renderDot(unsorted: readonly GraphNode[]): string {
  const nodes = unsorted.toSorted((a, b) => compareStrings(a.module, b.module) || compareStrings(a.id, b.id));
  const lines = ["digraph G {", '  rankdir = "RL";', '  node [shape = rect, fontname = "sans-serif"];'];
  for (const [index, { id, module }] of nodes.entries()) {
    const isInner = module !== "";
    if (isInner && nodes[index - 1]?.module !== module)
      lines.push(
        `  subgraph ${quoted(`cluster_${module}`)} {`,
        `    label = ${quoted(module)}`,
        '    fontname = "sans-serif"',
      );
    lines.push(
      `${isInner ? "    " : "  "}${quoted(id)} [label=${quoted(isInner ? id.slice(module.length + 1) : id)}];`,
    );
    if (isInner && nodes[index + 1]?.module !== module) lines.push("  }");
  }
  for (const { id, needs } of nodes)
    for (const need of needs.toSorted(compareStrings)) lines.push(`  ${quoted(id)} -> ${quoted(need)};`);
  return `${lines.join("\n")}\n}\n`;
}
