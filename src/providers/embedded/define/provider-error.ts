import { DiagnosticError } from "../../../diagnostics/diagnostic.ts";
import type { ProviderDiagnostic } from "../../provider.ts";

/** How a provider's code refuses. With `attribute`, the error points at that argument in the configuration. */
export class ProviderError extends Error {
  readonly summary: string;
  readonly attribute: string | undefined;

  constructor(summary: string, detail: string, attribute?: string) {
    super(detail);
    this.name = "ProviderError";
    this.summary = summary;
    this.attribute = attribute;
  }
}

/** @internal Anything that a provider's code throws is that provider's error, as it would be in a plugin. */
export function toDiagnostics(caught: unknown, attribute?: string): ProviderDiagnostic[] {
  if (caught instanceof DiagnosticError) {
    return caught.diagnostics.map(({ severity, summary, detail }) => ({ severity, summary, detail }));
  }
  const known = caught instanceof ProviderError ? caught : undefined;
  const place = known?.attribute ?? attribute;
  const detail = caught instanceof Error ? caught.message : String(caught);
  const summary = known?.summary ?? "The provider failed";
  return [{ severity: "error", summary, detail, path: place === undefined ? undefined : [place] }];
}
