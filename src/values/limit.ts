import { DiagnosticError, error } from "../diagnostics/diagnostic.ts";
import { LIMITS } from "../diagnostics/limits.ts";
import type { Range } from "../diagnostics/source.ts";

/** A value would pass one of our limits. The peers might compute it, so try() and can() must not hide this error. */
export class LimitError extends DiagnosticError {
  constructor(summary: string, detail: string, range?: Range) {
    super([error(summary, detail, range)]);
  }

  /** The same error, with this range unless it has one. */
  at(range: Range): LimitError {
    const { summary, detail, range: own } = this.diagnostics[0]!;
    return own ? this : new LimitError(summary, detail, range);
  }
}

/** Call these before building the value, with the size that it would have. */
export function checkCollectionSize(size: number): void {
  if (size <= LIMITS.collectionSize) return;
  throw new LimitError(
    "Collection too large",
    `This collection would have more than the limit of ${LIMITS.collectionSize} elements. Filter it or split it up.`,
  );
}

export function checkStringLength(length: number): void {
  if (length <= LIMITS.stringLength) return;
  throw new LimitError(
    "String too long",
    `This string would be longer than the limit of ${LIMITS.stringLength} characters. Split it up.`,
  );
}

export function checkParts(parts: number): void {
  if (parts <= LIMITS.valueParts) return;
  throw new LimitError(
    "Value too large",
    `This value would hold more than the limit of ${LIMITS.valueParts} values in all. Keep only the parts that you need.`,
  );
}

export function checkDepth(depth: number): void {
  if (depth <= LIMITS.valueNesting) return;
  throw new LimitError(
    "Value nested too deeply",
    `This value would have more than the limit of ${LIMITS.valueNesting} levels. Give it a flatter shape.`,
  );
}
