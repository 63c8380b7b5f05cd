import { type Diagnostic, DiagnosticError, error, hasErrors } from "../diagnostics/diagnostic.ts";
import type { Range, SourceFile } from "../diagnostics/source.ts";
import { readAttributes } from "../syntax/body.ts";
import { parseFile } from "../syntax/parse.ts";
import type { Block, Expression } from "../syntax/tree.ts";
import { isSecret } from "./blocks/variable.ts";
import type { Module } from "./model.ts";
import { maskSpans } from "./secret-text.ts";

interface Assignment {
  readonly name: string;
  readonly expression: Expression;
  /** The value's place in a copy of the file that has no secrets. */
  readonly range: Range;
}

/** Reads a `.tfvars` file or its JSON form. Throws if it is malformed. */
export function readAssignments(file: SourceFile, declared: Module["variables"]): Assignment[] {
  const { body, diagnostics } = parseFile(file, isJson(file));
  const attributes = [...readAttributes(body, (it) => body.kind === "json" && diagnostics.push(it)).values()];
  if (body.kind === "native") diagnostics.push(...body.blocks.map(strayBlock));
  if (hasErrors(diagnostics)) throw new DiagnosticError(withoutSecrets(diagnostics, file, declared));

  // An undeclared name may be a secret's, misspelt.
  const secrets = attributes.filter(({ name }) => !declared.has(name) || isSecret(declared.get(name)!));
  const shown = maskSpans(
    file,
    secrets.map(({ value }) => value.range),
  );
  return attributes.map(({ name, value }) => ({ name, expression: value, range: { ...value.range, file: shown } }));
}

/** A pipe or a temporary file has no extension to go by. */
function isJson({ name, text }: SourceFile): boolean {
  return name.endsWith(".json") || (!name.endsWith(".tfvars") && text.trimStart().startsWith("{"));
}

function strayBlock({ type, labels: [label], header }: Block): Diagnostic {
  const detail =
    type === "variable" && label !== undefined
      ? `Variables are declared in .tf files. To set this one here, write ${label} = VALUE.`
      : `A variables file holds only NAME = VALUE. For an object, write ${type} = { ... }.`;
  return error("A block in a variables file", detail, header);
}

/** Where a value ends is not certain in a broken file, so if it sets a secret, only the variables' names are shown. */
function withoutSecrets(diagnostics: Diagnostic[], file: SourceFile, declared: Module["variables"]): Diagnostic[] {
  const secret = [...declared.values()].find((variable) => isSecret(variable) && file.text.includes(variable.name));
  const words = secret ? [...file.text.matchAll(/[^\s"=:]+/g)] : [];
  const hidden = words.filter(({ 0: word, index }) => {
    const isAssigned = /^"?\s*[=:]/.test(file.text.slice(index + word.length, index + word.length + 80));
    return !(isAssigned && declared.has(word));
  });
  const shown = maskSpans(
    file,
    hidden.map(({ 0: word, index }) => ({ start: index, end: index + word.length })),
  );
  return diagnostics.map((diagnostic) => ({
    ...diagnostic,
    range: diagnostic.range && { ...diagnostic.range, file: shown },
    detail: secret
      ? `Correct the syntax at this place. The file's text is hidden because it sets "${secret.name}", which is secret.`
      : diagnostic.detail,
  }));
}
