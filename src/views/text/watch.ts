import type { Cause, WatchedPlan } from "../../project/watch/watch.ts";
import type { Plan } from "../../runtime/model.ts";
import { describeStateLocation, describeUnread } from "../explain/caveats.ts";
import { formatDuration } from "../progress.ts";
import { planForPeople } from "../secrets.ts";
import type { ViewOptions, View, Writer } from "../view.ts";
import { renderLosses } from "./losses.ts";
import { deferredSection, headlineOf, policySection } from "./plan.ts";
import { type Entries, entriesOf, renderDifferences } from "./plan-differences.ts";
import { printable } from "./style.ts";

const MOST_NAMED = 3;

/** Shows the first whole plan as `view` does, and of each later one its summary and how it differs from the last. */
export class WatchView {
  #last: Entries | undefined;
  #place: string | undefined;

  constructor(
    private readonly out: Writer,
    private readonly view: View,
    private readonly options: Pick<ViewOptions, "style" | "showSensitive" | "plan">,
  ) {}

  showCause(cause: Cause): void {
    const { bold, dim } = this.options.style;
    this.out.write(`\n${dim("────")} ${bold(`${clockOf(new Date())}  ${printable(describeCause(cause))}`)}\n`);
  }

  /** `hasKeys`: somebody can press one. */
  showPlan({ plan, diagnostics, where, readAt, secrets }: WatchedPlan, hasKeys: boolean): void {
    const { out, view } = this;
    const { style } = this.options;
    const place = where && describeStateLocation(where, style.bold);
    if (place && place !== this.#place) out.write(`${(this.#place = place)}\n`);
    for (const diagnostic of diagnostics) view.show({ type: "diagnostic", diagnostic });
    if (plan && !plan.errored) this.#showWhole(plan, secrets);
    else {
      view.flush();
      out.write(`\n${style.bold(style.red("There is no plan until that is mended."))}\n`);
    }
    const keys = hasKeys ? " Enter reads again, and Ctrl-C stops." : "";
    const age = readAt ? `${describeReading(plan, readAt)}\n` : "";
    out.write(`\n${style.dim(`${age}Watching for changes.${keys}`)}\n`);
  }

  #showWhole(made: Plan, secrets: WatchedPlan["secrets"]): void {
    const { out, view } = this;
    const { style, showSensitive = false } = this.options;
    const plan = planForPeople(made, showSensitive);
    const [last, entries] = [this.#last, entriesOf(plan, style)];
    this.#last = entries;
    if (!last) {
      view.show({ type: "planned", plan: made });
      return view.flush();
    }
    const inBrief = this.options.plan === "summary";
    const differences = renderDifferences(last, entries, {
      style,
      inBrief,
      secrets: showSensitive ? [] : [...secrets.secrets],
    });
    const sections = [
      differences.join(inBrief ? "\n" : "\n\n") || "The changes are the same as in the last plan.",
      ...deferredSection(plan, style),
      ...policySection(plan, style),
      style.bold(headlineOf(plan)),
    ];
    out.write(`\n${sections.join("\n\n")}\n`);
    view.flush();
    out.write(renderLosses([{ plan }], style));
  }
}

function describeCause(cause: Cause): string {
  switch (cause.kind) {
    case "request":
      return "Reading again";
    case "state":
      return "The state has changed: reading again";
    case "other-state":
      return "Another state's outputs have changed";
    case "files": {
      const { files } = cause;
      const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
      return `Changed: ${files.slice(0, MOST_NAMED).join(", ") || "a file"}${more}`;
    }
  }
}

function describeReading(plan: Plan | undefined, readAt: Date): string {
  const what = plan?.refresh ? "The state and the real objects were" : "The state was";
  const unread = plan?.unread ? ` ${describeUnread(plan.unread)}.` : "";
  return `${what} read at ${clockOf(readAt)}, ${formatDuration(Date.now() - readAt.getTime())} ago.${unread}`;
}

function clockOf(time: Date): string {
  return time.toTimeString().slice(0, 8);
}
