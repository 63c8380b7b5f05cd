import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { involvedValues } from "../involved.ts";
import type { Scope } from "../scope.ts";
import type { Problem } from "./context.ts";

/** One diagnostic for each mistake, however many rounds of a loop ran into it, with the values involved. */
export function explain(problems: readonly Problem[], scope: Scope | undefined): Diagnostic[] {
  const explained = new Set<object>();
  const diagnostics = new Map<string, Diagnostic>();
  for (const { describe, involved, bindings } of problems) {
    if (involved && explained.has(involved)) continue;
    if (involved) explained.add(involved);
    for (const diagnostic of describe()) {
      const { range, summary, detail } = diagnostic;
      const key = JSON.stringify([range?.file.name, range?.start, range?.end, summary, detail]);
      if (diagnostics.has(key)) continue;
      const isHere = involved && !diagnostic.values && range?.file === involved.range.file;
      const values = isHere ? involvedValues(involved, scope, bindings) : [];
      diagnostics.set(key, values.length > 0 ? { ...diagnostic, values } : diagnostic);
    }
  }
  return [...diagnostics.values()];
}
