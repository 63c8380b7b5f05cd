// Places the nodes of a graph in columns, each to the right of what it needs.
import { groupBy } from "../groups.ts";

const [MARGIN, GAP_X, GAP_Y] = [2, 48, 10];

interface Sized<N> {
  readonly needs: readonly N[];
  readonly width: number;
  readonly height: number;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  readonly height: number;
}

export interface Layout<N> {
  readonly width: number;
  readonly height: number;
  readonly nodes: ReadonlyMap<N, Box>;
  /** `through` is a free lane in each column on the way, so that no edge seems to end at a node that it only passes. */
  readonly edges: readonly { readonly from: N; readonly to: N; readonly through: readonly Box[] }[];
}

/** A node or a lane. */
interface Slot extends Box {
  readonly column: number;
  /** What leads into it from the column before. */
  readonly feeders: Slot[];
  /** The lanes that the edges from here share, one a column. */
  readonly lanes: Slot[];
}

export function layOut<N extends Sized<N>>(all: readonly N[]): Layout<N> {
  const nodes = new Map<N, Slot>();
  function slotOf(node: N): Slot {
    if (!nodes.has(node)) {
      // Set first, because old and new dependencies together may form a cycle.
      nodes.set(node, newSlot(0, node));
      nodes.set(node, newSlot(Math.max(-1, ...node.needs.map((needed) => slotOf(needed).column)) + 1, node));
    }
    return nodes.get(node)!;
  }
  for (const node of all) slotOf(node);
  const edges = all.flatMap((to) => to.needs.map((from) => ({ from, to, through: connect(slotOf(from), slotOf(to)) })));
  const slots = [...nodes.values()].flatMap((slot) => [slot, ...slot.lanes]);
  const columns = [...groupBy(slots, ({ column }) => column)].sort(([a], [b]) => a - b);
  return { ...place(columns.map(([, column]) => column)), nodes, edges };
}

function newSlot(column: number, { width, height } = { width: 0, height: 0 }): Slot {
  return { column, x: 0, y: 0, width, height, feeders: [], lanes: [] };
}

function connect(from: Slot, to: Slot): Slot[] {
  const passed = Math.max(to.column - from.column - 1, 0);
  while (from.lanes.length < passed) {
    const lane = newSlot(from.column + from.lanes.length + 1);
    lane.feeders.push(from.lanes.at(-1) ?? from);
    from.lanes.push(lane);
  }
  const through = from.lanes.slice(0, passed);
  to.feeders.push(through.at(-1) ?? from);
  return through;
}

/** Each goes as nearly level with its feeders as there is room for, so that few edges cross. */
function place(columns: readonly Slot[][]): { width: number; height: number } {
  const feeding = new Set(columns.flat().flatMap(({ feeders }) => feeders));
  const levelOf = ({ feeders }: Slot) =>
    feeders.reduce((sum, { y, height }) => sum + y + height / 2, 0) / (feeders.length || 1);
  let [x, bottom] = [MARGIN, 0];
  for (const column of columns) {
    const width = Math.max(...column.map((slot) => slot.width));
    let free = MARGIN;
    for (const slot of column.sort(
      (a, b) => levelOf(a) - levelOf(b) || Number(feeding.has(b)) - Number(feeding.has(a)),
    )) {
      Object.assign(slot, { x, y: Math.max(free, Math.round(levelOf(slot) - slot.height / 2)), width });
      free = slot.y + slot.height + GAP_Y;
    }
    [x, bottom] = [x + width + GAP_X, Math.max(bottom, free)];
  }
  return { width: x - GAP_X + MARGIN, height: bottom };
}
