import type { Plan } from "../../engine/plan/model.ts";
import { findLosses, type LossGroup } from "../explain/losses.ts";
import { movedBlock, type Rename } from "../explain/renames.ts";
import { changeSymbol } from "./change.ts";
import { columnOf, printable, type Style, wrap } from "./style.ts";

/** What fits on a small screen above the prompt. */
const LINES = 14;

/** The end of a plan: the `moved` blocks that may save objects, then all that is destroyed or replaced. */
export function renderLosses(plan: Plan, style: Style): string {
  const losses = findLosses(plan, LINES);
  if (losses === undefined) return "";
  const { headline, renames, shiftAdvice } = losses;
  // A terminal leaves the eye at the bottom.
  const groups = losses.groups.toSorted((a, b) => b.count - a.count);
  const names = columnOf(groups.map(labelOf));
  const lines = groups.map(({ action, cause }, index) =>
    `  ${changeSymbol(action, style)} ${names[index]}  ${printable(cause)}`.trimEnd(),
  );
  const sections = [
    ...renameSection(renames, style),
    ...(shiftAdvice ? [wrap(shiftAdvice, style.columns)] : []),
    [style.bold(style.red(`${headline}:`)), ...lines].join("\n"),
  ];
  return `\n${sections.join("\n\n")}\n`;
}

function labelOf({ name, count }: LossGroup): string {
  return count > 1 ? `${name} (${count} objects)` : name;
}

function renameSection(renames: readonly Rename[], style: Style): string[] {
  if (renames.length === 0) return [];
  const advice = "This looks like a rename. To keep what exists, add this to the root module and plan again:";
  return [wrap(advice, style.columns), ...renames.map(movedBlock)];
}
