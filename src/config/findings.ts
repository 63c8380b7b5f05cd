import { type Diagnostic, DiagnosticError, type Report } from "../diagnostics/diagnostic.ts";

/** Passes warnings on and keeps errors, each only once: a folder that is called twice has its faults twice. */
export class Findings {
  readonly #warn: Report;
  readonly #seen = new Set<string>();
  readonly #errors: Diagnostic[] = [];

  constructor(warn: Report) {
    this.#warn = warn;
  }

  readonly report: Report = (diagnostic) => {
    const { severity, summary, detail, range } = diagnostic;
    const key = JSON.stringify([summary, detail, range?.file.name, range?.start]);
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    if (severity === "error") this.#errors.push(diagnostic);
    else this.#warn(diagnostic);
  };

  get errorCount(): number {
    return this.#errors.length;
  }

  /** Throws the errors found so far, if any, in the order of their places. */
  throwErrors(): void {
    if (this.#errors.length > 0) throw new DiagnosticError(this.#errors.toSorted(byPlace));
  }
}

function byPlace({ range: a }: Diagnostic, { range: b }: Diagnostic): number {
  const [first, second] = [a?.file.name ?? "", b?.file.name ?? ""];
  return Number(first > second) - Number(first < second) || (a?.start ?? 0) - (b?.start ?? 0);
}
