// How one plan differs from the one before. It compares the texts that people would be shown of each, so it can
// show nothing that a plan hides.
import { stripVTControlCharacters } from "node:util";
import { formatAction, formatObject } from "../../addresses/resource.ts";
import type { Plan } from "../../engine/plan/model.ts";
import { identical } from "../../values/equality.ts";
import { Redactor, secretTexts } from "../../values/redactor.ts";
import type { Value } from "../../values/value.ts";
import { alignSequences } from "../diff/align.ts";
import { relevantDrift } from "../diff/drift.ts";
import { isListed } from "../summary.ts";
import { renderChange, renderDrift, renderInvocation } from "./change.ts";
import { renderOutputChanges } from "./plan.ts";
import { printable, type Style } from "./style.ts";

/** One change as a plan shows it. */
interface Entry {
  /** Its first line says what it is about. */
  readonly text: string;
  readonly action: string;
  readonly after: Value;
}

/** By a name for what is changed. */
export type Entries = ReadonlyMap<string, Entry>;

/** `plan` has been through `planForPeople`. */
export function entriesOf(plan: Plan, style: Style): Entries {
  const entries = new Map<string, Entry>();
  for (const change of relevantDrift(plan).filter(isListed)) {
    const { address, action, after } = change;
    entries.set(`the drift of ${formatObject(address)}`, { text: renderDrift(change, style), action, after });
  }
  for (const change of plan.changes.filter(isListed)) {
    const { address, action, after } = change;
    entries.set(formatObject(address), { text: renderChange(change, style), action, after });
  }
  for (const invocation of plan.invocations) {
    const { address, trigger, caller = trigger?.resource, config } = invocation;
    const occasion = [caller && `for ${formatObject(caller)}`, trigger && `(${trigger.event})`].filter(Boolean);
    const name = [formatAction(address), ...occasion].join(" ");
    const text = `${style.bold(`  # ${printable(name)}`)} will be invoked\n${renderInvocation(invocation, style)}`;
    entries.set(name, { text, action: "invoke", after: config });
  }
  for (const output of plan.outputs) {
    const { name, action, after } = output;
    const [lines] = renderOutputChanges({ ...plan, outputs: [output] }, style);
    if (lines) entries.set(`output.${name}`, { text: `${style.bold(`  # output.${name}`)}\n${lines}`, action, after });
  }
  return entries;
}

/** A paragraph for each entry that has come, gone or changed. In brief, a line for each. `secrets` are the run's. */
export function renderDifferences(
  before: Entries,
  now: Entries,
  options: { readonly style: Style; readonly inBrief: boolean; readonly secrets: readonly string[] },
): string[] {
  const { style, inBrief } = options;
  const margin = {
    new: style.green("new "),
    was: style.red("was "),
    now: style.green("now "),
    gone: style.red("gone"),
  };
  // The last plan may have shown what has been made sensitive since.
  const redactor = new Redactor([...options.secrets, ...[...now.values()].flatMap(({ after }) => secretTexts(after))]);
  const gone = [...before.keys()]
    .filter((name) => !now.has(name))
    .map((name) => `${margin.gone}${style.bold(`  # ${printable(redactor.text(name))}`)} is no longer in the plan`);

  const others = [...now].flatMap(([name, { text, action, after }]) => {
    const old = before.get(name);
    if (old?.text === text && identical(old.after, after)) return [];
    const lines = text.split("\n");
    const [head, label] = [lines[0]!, old ? margin.now : margin.new];
    if (inBrief) return label + head;
    if (old?.action !== action) return label + lines.join("\n    ");
    if (old.text === text) return `${label}${head}\n      # (a value that is not shown differs)`;
    const edits = editsOf(old.text.split("\n"), lines);
    // A short secret is not found by its text.
    const hidesOld = edits.some(({ side, line }) => side === "now" && line.includes("sensitive"));
    return edits
      .filter(({ side }) => side !== "was" || !hidesOld)
      .map(({ side, line }) => (side ? margin[side] : "    ") + (side === "was" ? redactor.text(line) : line))
      .join("\n");
  });
  return gone.length > 0 ? [...others, gone.join("\n")] : others;
}

interface Edit {
  /** Undefined for a line that both texts have. */
  readonly side: "was" | "now" | undefined;
  readonly line: string;
}

/** The lines that differ, below the first line and those that open the blocks around them. */
function editsOf(before: readonly string[], now: readonly string[]): Edit[] {
  // The equals signs of a block line up, so one long name moves them all.
  const keyOf = (line: string) => line.replace(/(?<=\S) +=/, " =");
  const edits: Edit[] = [];
  let around: { readonly line: string; readonly depth: number; isShown: boolean }[] = [];
  for (const [from, to] of alignSequences(before.map(keyOf), now.map(keyOf))) {
    const line = to === undefined ? before[from!]! : now[to]!;
    const side = to === undefined ? "was" : from === undefined ? "now" : undefined;
    const depth = depthOf(line);
    around = around.filter((outer) => outer.depth < depth);
    if (side) {
      for (const outer of around.filter(({ isShown }) => !isShown)) edits.push({ side: undefined, line: outer.line });
      for (const outer of around) outer.isShown = true;
    }
    const isShown = side !== undefined || to === 0;
    if (isShown) edits.push({ side, line });
    around.push({ line, depth, isShown });
  }
  return edits;
}

/** The column at which a line's text starts, after its mark. An empty line is inside whatever is around it. */
function depthOf(line: string): number {
  const plain = stripVTControlCharacters(line);
  return plain.trim() === "" ? Infinity : /^ *(?:[-+~./<=]+ )?/.exec(plain)![0].length;
}
