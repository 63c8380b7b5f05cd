import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { describeSilence } from "../progress.ts";
import type { View, ViewOptions, Writer } from "../view.ts";
import { renderDiagnostics } from "./diagnostics.ts";
import { printable } from "./style.ts";

const MEGABYTE = 1024 * 1024;

/** Shows notices and diagnostics only. Diagnostics wait for `flush`, so that similar ones can be joined. */
export function messageView(out: Writer, errors: Writer, options: ViewOptions): View {
  let held: Diagnostic[] = [];
  return {
    show(event) {
      if (event.type === "diagnostic") held.push(event.diagnostic);
      else if (event.type === "notice") {
        const text = printable(event.text);
        out.write(event.heading ? `\n${options.style.bold(text)}\n` : `${text}\n`);
      } else if (event.type === "provider-silent") {
        out.write(`${options.style.yellow(printable(describeSilence(event)))}\n`);
      } else if (event.type === "download" && event.done && event.bytes >= MEGABYTE && !options.concise) {
        out.write(`- Downloaded ${printable(event.name)} (${(event.bytes / MEGABYTE).toFixed(1)} MB)\n`);
      }
    },
    flush() {
      for (const { severity, text } of renderDiagnostics(held, options)) {
        (severity === "error" ? errors : out).write(text);
      }
      held = [];
    },
  };
}
