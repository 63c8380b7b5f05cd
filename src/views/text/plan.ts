import { formatInstance } from "../../addresses/resource.ts";
import type { ChangeAction, Invocation, Plan, PlanMode, ResourceChange } from "../../engine/plan/model.ts";
import { Types } from "../../values/types.ts";
import { relevantDrift } from "../diff/drift.ts";
import { withoutNulls } from "../diff/pair.ts";
import { compareValues } from "../diff/values.ts";
import { planForPeople } from "../echoes.ts";
import { countChanges, formatAction, isListed, planSummary } from "../summary.ts";
import type { ViewOptions } from "../view.ts";
import { changeSymbol, renderChange, renderDrift, renderInvocation } from "./change.ts";
import { actionSymbol, renderDiff, widest } from "./diff.ts";
import { rule, type Style, wrap } from "./style.ts";

const LEGEND: readonly [ChangeAction, string][] = [
  ["create", "create"],
  ["update", "update in-place"],
  ["delete", "destroy"],
  ["delete-then-create", "destroy and then create replacement"],
  ["create-then-delete", "create replacement and then destroy"],
  ["read", "read (data resources)"],
  ["forget", "forget"],
];

// Pipelines look for the first sentence of each, so those are the peers'.
const NO_CHANGES: Record<PlanMode, [headline: string, explanation: string]> = {
  normal: [
    "Your infrastructure matches the configuration.",
    "The code, the state and the real objects agree, so there is nothing to do.",
  ],
  destroy: ["No objects need to be destroyed.", "Nothing has been created here, or it is all gone already."],
  "refresh-only": [
    "Your infrastructure still matches the configuration.",
    "The real objects are as the state last recorded them.",
  ],
};

export function renderPlan(given: Plan, { style, showSensitive = false }: ViewOptions): string {
  const plan = planForPeople(given, showSensitive);
  const drift = driftSection(plan, style);
  const actions = actionSection(plan, style);
  const outputs = outputSection(plan, style);
  const sections = [...drift];
  if (actions.length > 0 || outputs.length > 0) {
    if (drift.length > 0) sections.push(rule(style));
    if (actions.length === 0 && !plan.errored) {
      outputs.push(wrap("Applying this plan saves these values to the state, and changes no real object.", style.columns));
    }
  } else if (plan.errored) {
    sections.push(`${style.bold(style.red("Planning failed."))} ${style.bold("The errors below say why.")}`);
  } else if (plan.mode !== "refresh-only" || drift.length === 0) {
    const [headline, explanation] = NO_CHANGES[plan.mode];
    if (drift.length > 0) sections.push(rule(style));
    sections.push(`${style.bold(style.green("No changes."))} ${style.bold(headline)}`, wrap(explanation, style.columns));
  }
  return `\n${sections.concat(actions, outputs).join("\n\n")}\n`;
}

function driftSection(plan: Plan, style: Style): string[] {
  const drift = relevantDrift(plan).filter(isListed);
  if (drift.length === 0) return [];
  const advice =
    plan.mode === "refresh-only"
      ? "A refresh-only plan undoes none of this. Applying it records these values in the state, and changes no real object."
      : "The plan below may undo these changes or react to them, unless the code has the same changes or lists those attributes in ignore_changes.";
  return [
    `${style.bold(style.cyan("Note:"))} ${style.bold("Objects have changed outside of Terrane")}`,
    "These objects are no longer as the last apply left them:",
    ...drift.map((change) => renderDrift(change, style)),
    wrap(advice, style.columns),
  ];
}

function actionSection(plan: Plan, style: Style): string[] {
  const changes = plan.changes.filter(isListed);
  if (changes.length === 0 && plan.invocations.length === 0) return [];
  const actions = new Set(changes.map(({ action }) => action));
  const legend = LEGEND.filter(([action]) => actions.has(action));
  const triggered = byTrigger(plan.invocations);
  return [
    ...(legend.length === 0
      ? []
      : [`The plan marks its actions with these symbols:${legend.map(([action, meaning]) => `\n${changeSymbol(action, style)} ${meaning}`).join("")}`]),
    plan.errored ? "Terrane planned the following actions before it met an error:" : "Terrane will perform the following actions:",
    ...changes.flatMap((change) => [renderChange(change, style), ...triggeredBy(change, triggered, style)]),
    ...(triggered.get(undefined) ?? []).map(
      (invocation) => `${style.bold(`  # ${formatAction(invocation.address)}`)} will be invoked\n${renderInvocation(invocation, style)}`,
    ),
    planSummary(countChanges(plan)).replace("Plan:", style.bold),
  ];
}

type Triggered = ReadonlyMap<string | undefined, readonly Invocation[]>;

function byTrigger(invocations: readonly Invocation[]): Triggered {
  const groups = new Map<string | undefined, Invocation[]>();
  for (const invocation of invocations) {
    const resource = invocation.trigger && formatInstance(invocation.trigger.resource);
    if (!groups.has(resource)) groups.set(resource, []);
    groups.get(resource)!.push(invocation);
  }
  return groups;
}

function triggeredBy({ address }: ResourceChange, triggered: Triggered, style: Style): string[] {
  const invocations = address.deposed === undefined && triggered.size > 0 && triggered.get(formatInstance(address));
  if (!invocations) return [];
  return ["before", "after"].flatMap((when) => {
    const blocks = invocations
      .filter(({ trigger }) => trigger!.event.startsWith(when))
      .sort((a, b) => a.trigger!.block - b.trigger!.block || a.trigger!.index - b.trigger!.index)
      .map((invocation) => renderInvocation(invocation, style));
    return blocks.length === 0 ? [] : [`    # Actions to be invoked ${when} this change in order:\n${blocks.join("\n")}`];
  });
}

function outputSection({ outputs }: Plan, style: Style): string[] {
  const width = widest(outputs.map(({ name }) => name));
  const lines = outputs.flatMap(({ name, action, before, after }) => {
    if (action === "no-op") return [];
    const diff = compareValues(withoutNulls({ before, after }), Types.dynamic);
    // The types alone may differ, which shows as no difference at all.
    const shown = diff.action === "no-op" ? action : diff.action;
    const value = renderDiff(diff, { style, depth: 0, showUnchanged: diff.action === "no-op" });
    return [`${actionSymbol(shown, style)} ${name.padEnd(width)} = ${value}`];
  });
  return lines.length === 0 ? [] : [`Changes to Outputs:\n${lines.join("\n")}`];
}
