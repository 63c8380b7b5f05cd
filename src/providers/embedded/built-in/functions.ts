import { valueScope } from "../../../language/constant.ts";
import { evaluate } from "../../../language/evaluate.ts";
import { TERRAFORM_PROVIDER_FUNCTIONS } from "../../../language/functions/terraform-provider.ts";
import type { FunctionDefinition, FunctionHost } from "../../../language/scope.ts";
import { parseExpression } from "../../../syntax/parse.ts";
import { mapEntries } from "../../../values/key-order.ts";
import type { Value } from "../../../values/value.ts";
import type { ProviderFunction } from "../define/definition.ts";
import { anyShape } from "../define/shapes.ts";

export function builtInFunctions(): Record<string, ProviderFunction> {
  return Object.fromEntries(mapEntries(TERRAFORM_PROVIDER_FUNCTIONS, asProviderFunction));
}

function asProviderFunction(definition: FunctionDefinition & { readonly returns: Value["type"] }, name: string) {
  const params = definition.params.map(({ name: param, type, description = "", allowNull }) => {
    return [param, { shape: { ...anyShape, type }, description, allowNull }] as const;
  });
  return {
    description: definition.description,
    params: Object.fromEntries(params),
    returns: { ...anyShape, type: definition.returns },
    run: (args) => call(name, definition, new Map(Object.entries(args as Record<string, Value>))),
  } satisfies ProviderFunction;
}

/** A function of the language runs as part of an expression, so one is written for it. None of these reads files. */
function call(name: string, definition: FunctionDefinition, args: ReadonlyMap<string, Value>): Value {
  const text = `provider::terraform::${name}(${[...args.keys()].join(", ")})`;
  const host: FunctionHost = {
    dir: "",
    home: undefined,
    impure: (_, compute) => compute(),
    providerFunction: () => definition,
  };
  return evaluate(parseExpression({ name: `<call of ${name}>`, text }), valueScope(args, host));
}
