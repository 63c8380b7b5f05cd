import type { View, ViewOptions, Writer } from "../view.ts";
import { diagnosticJson } from "./diagnostic.ts";

export function jsonView(out: Writer, options: ViewOptions): View {
  return {
    show(event) {
      if (event.type !== "diagnostic") return;
      out.write(`${JSON.stringify({ type: "diagnostic", diagnostic: diagnosticJson(event.diagnostic, options) })}\n`);
    },
    flush() {},
  };
}
