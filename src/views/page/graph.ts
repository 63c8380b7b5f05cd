// The resource blocks as a drawing: each stands to the right of what it depends on.
import { formatDeclaration, formatModulePath, formatResourceName } from "../../addresses/resource.ts";
import type { Plan, ResourceChange } from "../../engine/plan/model.ts";
import { blockDependencies } from "../explain/dependencies.ts";
import { VERBS, type Verb, verbOf } from "../explain/verbs.ts";
import { groupBy } from "../groups.ts";
import { isListed } from "../summary.ts";
import { type Markup, markup } from "./markup.ts";

/** More than this cannot be read. The most drastic changes and their neighbours are kept. */
const MOST_NODES = 300;
const CHARACTER = 6.7;
const [HEIGHT, PADDING, GAP_X, GAP_Y] = [38, 8, 40, 10];

interface Node {
  readonly id: string;
  readonly title: string;
  readonly note: string;
  readonly verb: Verb | undefined;
  readonly needs: Node[];
  x: number;
  y: number;
  width: number;
}

export function drawGraph(plan: Plan): Markup {
  const blocks = groupBy(plan.changes, ({ address }) => formatDeclaration(address));
  const all = Array.from(blocks, ([id, changes]) => nodeOf(id, changes));
  const nodes = select(all, blockDependencies(plan));
  const { width, height } = place(columnsOf(nodes));
  const cut =
    nodes.length < all.length &&
    ` Of ${all.length} blocks, these are the ${nodes.length} nearest to the most drastic changes.`;
  return markup`<p class="dim">Each block stands right of what it needs. Choose one to see only its changes.${cut}</p>
<div><svg width="${width}" height="${height}">
${nodes.map((node) => node.needs.map((needed) => drawEdge(needed, node)))}${nodes.map(drawNode)}</svg></div>`;
}

function nodeOf(id: string, changes: readonly ResourceChange[]): Node {
  const { address } = changes[0]!;
  const byVerb = groupBy(changes.filter(isListed), verbOf);
  const verbs = VERBS.filter((verb) => byVerb.has(verb));
  const counted = verbs.map((verb) => (changes.length > 1 ? `${verb} ${byVerb.get(verb)!.length}` : verb));
  const note = [formatModulePath(address.module.map(({ name }) => name)), counted.join(", ") || "no change"];
  return {
    id,
    title: formatResourceName(address),
    note: note.filter(Boolean).join(": "),
    verb: verbs[0],
    needs: [],
    x: 0,
    y: 0,
    width: 0,
  };
}

/** The nodes to draw, linked to one another. */
function select(all: readonly Node[], dependencies: ReadonlyMap<string, ReadonlySet<string>>): Node[] {
  const needsOf = ({ id }: Node) => [...(dependencies.get(id) ?? [])];
  const changed = new Set(all.filter(({ verb }) => verb).map(({ id }) => id));
  const needed = new Set(all.filter(({ verb }) => verb).flatMap(needsOf));
  const isNear = (node: Node) => node.verb || needed.has(node.id) || needsOf(node).some((id) => changed.has(id));
  const rank = ({ verb }: Node) => (verb ? VERBS.indexOf(verb) : VERBS.length);
  const ranked = (all.length > MOST_NODES ? all.filter(isNear) : all).toSorted((a, b) => rank(a) - rank(b));
  const kept = new Map(ranked.slice(0, MOST_NODES).map((node) => [node.id, node]));
  for (const node of kept.values()) node.needs.push(...needsOf(node).flatMap((id) => kept.get(id) ?? []));
  return [...kept.values()];
}

function columnsOf(nodes: readonly Node[]): Node[][] {
  const depths = new Map<Node, number>();
  function depthOf(node: Node): number {
    if (!depths.has(node)) {
      // Set first, because old and new dependencies together may form a cycle.
      depths.set(node, 0);
      depths.set(node, Math.max(-1, ...node.needs.map(depthOf)) + 1);
    }
    return depths.get(node)!;
  }
  return [...groupBy(nodes, depthOf)].sort(([a], [b]) => a - b).map(([, column]) => column);
}

/** A node goes as nearly level with what it needs as there is room for, so that few edges cross. */
function place(columns: readonly Node[][]): { width: number; height: number } {
  const needed = new Set(columns.flat().flatMap(({ needs }) => needs));
  const levelOf = ({ needs }: Node) => needs.reduce((sum, { y }) => sum + y, 0) / (needs.length || 1);
  let [x, bottom] = [2, 0];
  for (const column of columns) {
    const width =
      Math.ceil(Math.max(...column.flatMap(({ title, note }) => [title.length, note.length])) * CHARACTER) +
      2 * PADDING;
    let y = 2;
    for (const node of column.sort(
      (a, b) => levelOf(a) - levelOf(b) || Number(needed.has(b)) - Number(needed.has(a)),
    )) {
      Object.assign(node, { x, y: Math.max(y, Math.round(levelOf(node))), width });
      y = node.y + HEIGHT + GAP_Y;
    }
    [x, bottom] = [x + width + GAP_X, Math.max(bottom, y)];
  }
  return { width: x - GAP_X + 2, height: bottom };
}

function drawEdge(from: Node, to: Node): Markup {
  const [x1, y1, x2, y2] = [from.x + from.width, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  return markup`<path data-ends="${from.id} ${to.id}" d="M${x1} ${y1}C${x1 + GAP_X / 2} ${y1} ${x2 - GAP_X / 2} ${y2} ${x2} ${y2}"/>`;
}

function drawNode({ id, title, note, verb, x, y, width }: Node): Markup {
  return markup`<g class="${verb ?? "same"}" data-block="${id}" role="button" tabindex="0" transform="translate(${x} ${y})">
<rect width="${width}" height="${HEIGHT}" rx="5"/><text x="${PADDING}" y="16">${title}</text>
<text class="dim" x="${PADDING}" y="30">${note}</text></g>\n`;
}
