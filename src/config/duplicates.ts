import { type Diagnostic, error } from "../diagnostics/diagnostic.ts";
import { positionOf } from "../diagnostics/position.ts";
import type { Range } from "../diagnostics/source.ts";

/** Such as "main.tf line 3". */
export function placeOf({ file, start }: Range): string {
  return `${file.name} line ${positionOf(file, start).line}`;
}

/** `kind` is a noun such as "variable"; `name` is undefined for what may appear only once. */
export function duplicate(kind: string, name: string | undefined, first: Range, second: Range): Diagnostic {
  const detail =
    name === undefined
      ? `There can be only one ${kind} here, and there is one at ${placeOf(first)}. Merge the two, or remove one.`
      : `The ${kind} "${name}" is already declared at ${placeOf(first)}. Rename or remove one of the two.`;
  return error(`Duplicate ${kind}`, detail, second);
}
