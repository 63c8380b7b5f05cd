import { describeProgress, type ProgressEvent, withReminders } from "../progress.ts";
import { applySummary } from "../summary.ts";
import type { View, ViewOptions, Writer } from "../view.ts";
import { messageView } from "./messages.ts";
import { renderOutputs } from "./outputs.ts";
import { renderPlan } from "./plan.ts";
import { printable } from "./style.ts";

/** Everything that a command does, for people. */
export function textView(out: Writer, errors: Writer, options: ViewOptions): View {
  const { style } = options;
  const messages = messageView(out, errors, options);
  const showProgress = withReminders((event) => {
    if (!isWorthALine(event)) return;
    // What a provisioner or an action prints may be a whole coloured log; its colours are dropped, not spelled out.
    const line = describeProgress(event);
    out.write(`${"line" in event ? printable(line.replace(COLOURS, "")) : style.bold(printable(line))}\n`);
  });
  return {
    flush: messages.flush,
    show(event) {
      switch (event.type) {
        case "diagnostic":
        case "notice":
        case "download":
          return messages.show(event);
        case "planned":
          return out.write(renderPlan(event.plan, options));
        case "plan-loaded":
          return;
        case "applied":
          messages.flush();
          return out.write(`\n${style.bold(style.green(applySummary(event.mode, event.counts)))}\n`);
        case "outputs":
          messages.flush();
          if (event.state.outputs.size === 0) return;
          return out.write(`\n${style.bold(style.green("Outputs:"))}\n\n${renderOutputs(event.state, options.showSensitive)}`);
        default:
          if (!options.concise) showProgress(event);
      }
    },
  };
}

const COLOURS = /\x1b\[[\d;]*m/g;

/** A failure is told by its diagnostic. */
function isWorthALine(event: ProgressEvent): boolean {
  if (event.type === "operation-completed") return event.operation !== "refresh";
  return event.type !== "operation-failed" && event.type !== "provision-completed" && event.type !== "provision-failed";
}
