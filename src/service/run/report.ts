// A plan and its outputs, as the service keeps them.
import { formatInstance, formatObject } from "../../addresses/resource.ts";
import type { Plan } from "../../project/model.ts";
import type { State } from "../../state/model.ts";
import { stringifyJson } from "../../values/json.ts";
import { mapEntries } from "../../values/key-order.ts";
import { planForPeople } from "../../views/echoes.ts";
import { verbOf } from "../../views/explain/verbs.ts";
import { outputJson } from "../../views/json/outputs.ts";
import { renderPage } from "../../views/page/page.ts";
import { countChanges, isListed } from "../../views/summary.ts";
import { renderLosses } from "../../views/text/losses.ts";
import { headlineOf, renderPlan } from "../../views/text/plan.ts";
import { createStyle } from "../../views/text/style.ts";
import type { PlanReport } from "../protocol.ts";

export function describePlan(made: Plan, commit: string): PlanReport {
  const [plan, style] = [planForPeople(made, false), createStyle({ color: false })];
  const listed = plan.changes.filter(isListed);
  // Providers report much that is harmless, such as a new etag. It counts when an apply would act on it.
  const actedOn = new Set(listed.map(({ address }) => formatInstance(address)));
  const drifted = plan.drift.map(({ address }) => formatInstance(address)).filter((address) => actedOn.has(address));
  return {
    commit,
    headline: headlineOf(plan),
    summary: {
      hasChanges: plan.applyable,
      counts: countChanges(plan),
      changes: listed.map((change) => ({ address: formatObject(change.address), action: verbOf(change) })),
      drifted,
    },
    text: renderPlan(plan, style) + renderLosses(plan, style),
    html: renderPage(plan),
  };
}

export function describeOutputs({ outputs }: State): string {
  return stringifyJson(mapEntries(outputs, outputJson));
}
