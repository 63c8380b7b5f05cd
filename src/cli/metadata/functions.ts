import { fail } from "../../diagnostics/diagnostic.ts";
import type { Signature } from "../../language/functions/define.ts";
import { FAMILIES } from "../../language/functions/table.ts";
import type { Parameter } from "../../language/scope.ts";
import { stringifyJson } from "../../values/json.ts";
import { inKeyOrder } from "../../values/key-order.ts";
import { typeToJson } from "../../values/type-json.ts";
import { defineCommand, flag } from "../command.ts";

export const functions = defineCommand({
  description: "Prints the parameters, the type of the result and the description of every built-in function.",
  flags: { json: flag.bool("json", "Print JSON, which is the only form. Required.") },
  view: () => "data",

  async run({ flags, stdout }) {
    if (!flags.json)
      fail("Missing flag -json", 'Signatures come only as JSON. Run "terrane metadata functions -json".');
    const signatures = Object.values(FAMILIES)
      .flatMap((family) => Object.entries(family))
      .flatMap(([name, signature]) => [name, `core::${name}`].map((key) => [key, signatureJson(signature)] as const));
    stdout.write(`${stringifyJson({ format_version: "1.0", function_signatures: inKeyOrder(new Map(signatures)) })}\n`);
    return 0;
  },
});

function signatureJson({ description, returns, params, variadic }: Signature) {
  return {
    description,
    return_type: typeToJson(returns),
    parameters: params.length > 0 ? params.map(parameterJson) : undefined,
    variadic_parameter: variadic && parameterJson(variadic),
  };
}

function parameterJson({ name, allowNull, type }: Parameter) {
  return { name, is_nullable: allowNull || undefined, type: typeToJson(type) };
}
