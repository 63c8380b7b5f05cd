import { DiagnosticError, diagnosticsOf, error, type Report, warning } from "../diagnostics/diagnostic.ts";
import type { Range, SourceFile } from "../diagnostics/source.ts";
import { didYouMean } from "../diagnostics/suggest.ts";
import { constantValue } from "../language/constant.ts";
import { parseExpression } from "../syntax/parse.ts";
import type { Expression } from "../syntax/tree.ts";
import { Values } from "../values/construct.ts";
import type { Value } from "../values/value.ts";
import { isSecret } from "./blocks/variable.ts";
import { placeOf } from "./duplicates.ts";
import type { Module, Variable } from "./model.ts";
import { maskSpans } from "./secret-text.ts";
import type { GivenVariable, VariableSource } from "./variable-sources.ts";

export interface VariableValue {
  readonly value: Value;
  /** Where a file gives it. */
  readonly range: Range | undefined;
}

/** More undeclared names than this share one warning: some teams keep one file for many configurations. */
const SEPARATE_WARNINGS = 2;

/** What decides how a source's text is read. */
type Wanted = Pick<Variable, "name" | "constraint" | "sensitive" | "ephemeral">;

/** The value that a source gives, not yet converted. Text is an expression only if the type needs one. */
export function valueOf(variable: Wanted, source: VariableSource): VariableValue {
  if (source.origin === "file") {
    const { expression, range } = source;
    return { value: constantFor(variable, range.file, () => expression), range };
  }
  const kind = variable.constraint?.type.kind ?? "string";
  if (kind === "string" || kind === "number" || kind === "bool") {
    return { value: Values.string(source.text), range: undefined };
  }
  const file = { name: `<value for var.${variable.name}>`, text: source.text };
  const shown = isSecret(variable) ? maskSpans(file, [{ start: 0, end: file.text.length }]) : file;
  return { value: constantFor(variable, shown, () => parseExpression(file)), range: undefined };
}

/** Errors quote `shown` in place of the file that the expression is in. */
function constantFor(variable: Wanted, shown: SourceFile, expression: () => Expression): Value {
  try {
    return constantValue(expression());
  } catch (caught) {
    const hint = `The value of var.${variable.name} is a constant in the language's own syntax, such as "text", ["a", "b"] or { a = 1 }.`;
    throw new DiagnosticError(
      diagnosticsOf(caught).map((diagnostic) => ({
        ...diagnostic,
        ...(isSecret(variable) ? { detail: hint, values: undefined } : { detail: `${diagnostic.detail} ${hint}` }),
        range: diagnostic.range && { ...diagnostic.range, file: shown },
      })),
    );
  }
}

/** A value for an undeclared variable is an error in a flag, a warning in a file, and nothing in the environment. */
export function checkUndeclared(
  given: ReadonlyMap<string, GivenVariable>,
  declared: Module["variables"],
  report: Report,
): void {
  const inFiles: { name: string; range: Range }[] = [];
  const summary = "Value for an undeclared variable";
  const remedy = (name: string) => didYouMean(name, declared.keys()) || " Declare it, or remove the value.";
  for (const [name, [source]] of given) {
    if (declared.has(name)) continue;
    if (source.origin === "file") inFiles.push({ name, range: source.range });
    if (source.origin !== "flag") continue;
    report(error(summary, `-var sets ${JSON.stringify(name)}, which the root module does not declare.${remedy(name)}`));
  }
  for (const { name, range } of inFiles.splice(0, SEPARATE_WARNINGS)) {
    const detail = `${placeOf(range)} sets ${JSON.stringify(name)}, which the root module does not declare.${remedy(name)}`;
    report(warning(summary, detail));
  }
  if (inFiles.length > 0) {
    const detail = `The variables files set ${inFiles.length} more that the root module does not declare. Remove them, or give values that several configurations share as TF_VAR_ variables.`;
    report(warning("Values for more undeclared variables", detail));
  }
}
