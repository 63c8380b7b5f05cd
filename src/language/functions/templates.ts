import { DiagnosticError } from "../../diagnostics/diagnostic.ts";
import type { SourceFile } from "../../diagnostics/source.ts";
import { isIdentifier } from "../../syntax/identifier.ts";
import { decodeSource, failUndecodable, undecodableAt } from "../../syntax/text.ts";
import { isMapping } from "../../values/construct.ts";
import { LimitError } from "../../values/limit.ts";
import { mark } from "../../values/marks.ts";
import { Types } from "../../values/types.ts";
import type { KnownValue, StringValue, Value } from "../../values/value.ts";
import { defineFunction } from "./define.ts";
import { readBytes } from "./file-access.ts";
import { memoized } from "./lazy.ts";
import { marked } from "./params.ts";
import { refuse, refuseType } from "./refusal.ts";

/** By text and then by name. The evaluator parses one file object once, however many instances render it. */
const templateOf = memoized((text) => memoized((name): SourceFile => ({ name, text })));

export const templatefile = defineFunction({
  description: "Renders the template in a file, with an object's attributes as its variables.",
  params: { path: marked<StringValue>(Types.string), variables: Types.dynamic },
  returns: Types.dynamic,
  mayBeNull: true,
  run({ path, variables }, { host, renderTemplate }) {
    const name = path.marks === 0 ? path.value : "(sensitive path)";
    const source = decodeSource(readBytes(path.value, host), name);
    if (undecodableAt(source.text) >= 0) failUndecodable(name);
    return mark(renderTemplate(templateOf(source.text)(name), variablesOf(variables)), path.marks);
  },
});

export const templatestring = defineFunction({
  description: "Renders the template in a string, with an object's attributes as its variables.",
  params: { template: marked<StringValue>(Types.string), variables: marked(Types.dynamic) },
  returns: Types.dynamic,
  mayBeNull: true,
  run({ template, variables }, { renderTemplate }) {
    const named = variablesOf(variables);
    try {
      return mark(renderTemplate(templateOf(template.value)("<template>"), named), template.marks | variables.marks);
    } catch (caught) {
      if (template.marks === 0 || !(caught instanceof DiagnosticError) || caught instanceof LimitError) throw caught;
      return refuse("template", "cannot be rendered, and is sensitive. Wrap it in nonsensitive() to see why");
    }
  },
});

function variablesOf(variables: KnownValue): ReadonlyMap<string, Value> {
  if (!isMapping(variables)) refuseType("variables", "a map or an object", variables);
  const named = new Map<string, Value>();
  for (const [name, value] of variables.entries) {
    if (!isIdentifier(name)) {
      refuse("variables", "has a key that is not a name. Use letters, digits, _ and -, starting with a letter");
    }
    named.set(name, mark(value, variables.marks));
  }
  return named;
}
