// The functions of the built-in "terraform" provider.
import { type Diagnostic, diagnosticsOf, DiagnosticError, hasErrors } from "../../diagnostics/diagnostic.ts";
import { positionOf } from "../../diagnostics/position.ts";
import { readAttributes } from "../../syntax/body.ts";
import { layOut } from "../../syntax/format/layout.ts";
import { isIdentifier } from "../../syntax/identifier.ts";
import { scanCode } from "../../syntax/native/scanner.ts";
import { wholeFile } from "../../syntax/native/source.ts";
import { parseFile } from "../../syntax/parse.ts";
import { writeArguments, writeValue } from "../../syntax/write.ts";
import { isMapping, Values } from "../../values/construct.ts";
import { mapEntries } from "../../values/key-order.ts";
import { Types } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { constantValue } from "../constant.ts";
import { type BuiltIn, defineFunction } from "./define.ts";
import { refuse, refuseType } from "./refusal.ts";

const decodeTfvars = defineFunction({
  description: "Reads the text of a `.tfvars` file as an object.",
  params: { text: Types.string },
  returns: Types.dynamic,
  mayBeNull: true,
  run({ text }) {
    try {
      return readVariables(text);
    } catch (caught) {
      // Only the summary: the detail may quote the text, which may be sensitive.
      const { summary, range } = diagnosticsOf(caught)[0]!;
      const place = range ? ` on line ${positionOf(range.file, range.start).line}` : "";
      return refuse("text", `is not a valid variables file${place}: ${summary}`);
    }
  },
});

function readVariables(text: string): Value {
  const { body, diagnostics } = parseFile({ name: "<text>", text });
  const attributes = readAttributes(body, (diagnostic: Diagnostic) => diagnostics.push(diagnostic));
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  return Values.object(mapEntries(attributes, ({ value }) => constantValue(value)));
}

const encodeExpr = defineFunction({
  description: "Writes a value as an expression.",
  params: { value: Types.dynamic },
  returns: Types.string,
  needsKnown: true,
  mayBeNull: true,
  run: ({ value }) => withBareFor(writeValue(value)),
});

const encodeTfvars = defineFunction({
  description: "Writes an object as the text of a `.tfvars` file.",
  params: { variables: Types.dynamic },
  returns: Types.string,
  needsKnown: true,
  mayBeNull: true,
  run({ variables }) {
    if (!isMapping(variables)) refuseType("variables", "an object", variables);
    if (![...variables.entries.keys()].every(isIdentifier))
      refuse("variables", "has a key that is not a variable's name");
    return withBareFor(writeArguments(variables.entries));
  },
});

/** The peers never quote the key "for", even where the text then does not read back. */
function withBareFor(quoted: string): string {
  const file = { name: "<generated>", text: quoted.replace(/^( *)"for" /gm, "$1for ") };
  return file.text === quoted ? quoted : layOut(file, scanCode(wholeFile(file)));
}

export const TERRAFORM_PROVIDER_FUNCTIONS: ReadonlyMap<string, BuiltIn> = new Map([
  ["decode_tfvars", decodeTfvars],
  ["encode_expr", encodeExpr],
  ["encode_tfvars", encodeTfvars],
]);
