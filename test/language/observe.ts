// Runs one case straight on the evaluator, with just enough of a module around it.
import { DiagnosticError, fail, hasErrors } from "../../src/diagnostics/diagnostic.ts";
import { constantValue } from "../../src/language/constant.ts";
import { evaluate } from "../../src/language/evaluate.ts";
import { TERRAFORM_PROVIDER_FUNCTIONS } from "../../src/language/functions/terraform-provider.ts";
import { usesOf } from "../../src/language/references.ts";
import { conform, parseTypeConstraint } from "../../src/language/type-constraint.ts";
import { parseFile } from "../../src/syntax/parse.ts";
import { Values } from "../../src/values/construct.ts";
import { ConversionError } from "../../src/values/convert.ts";
import { mark } from "../../src/values/marks.ts";
import { Types } from "../../src/values/types.ts";
import { EPHEMERAL, SENSITIVE } from "../../src/values/value.ts";
import { withoutMarkers } from "./case-file.ts";
import { showResult } from "./notation.ts";

export function observe(suite, testCase, dir) {
  const text = withoutMarkers(testCase.source).toString();
  try {
    if (suite.kind === "variable") return showResult(variableValue(blocksOf(`variable "v" {\n${text}}\n`)[0].body));
    const expression = blocksOf(`locals {\n  it = ${text}}\n`)[0].body.attributes.get("it").value;
    const scope = moduleScope(suite, dir);
    for (const reference of usesOf(expression).references) scope.resolve(reference);
    return showResult(evaluate(expression, scope));
  } catch (caught) {
    if (caught instanceof DiagnosticError || caught instanceof ConversionError) return `error\0${caught.message}`;
    throw caught;
  }
}

function blocksOf(text) {
  const { body, diagnostics } = parseFile({ name: "main.tf", text });
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  return body.blocks;
}

function variableValue({ attributes }) {
  const type = attributes.get("type");
  const constraint = type ? parseTypeConstraint(type.value) : { type: Types.dynamic };
  const value = conform(constantValue(attributes.get("default").value), constraint);
  if (value.kind === "null" && attributes.has("nullable")) fail("Null default", "");
  return mark(value, (attributes.has("sensitive") ? SENSITIVE : 0) | (attributes.has("ephemeral") ? EPHEMERAL : 0));
}

function moduleScope(suite, dir) {
  const blocks = blocksOf(suite.files.get("setup.tf")?.toString() ?? "");
  const block = (type, name) => blocks.find((each) => each.type === type && each.labels.at(-1) === name)?.body;
  const local = (name) => blocks.find((each) => each.type === "locals" && each.body.attributes.has(name));
  const lookUp = (root, name) => {
    if (root === "path") return Values.string(name === "cwd" ? dir : ".");
    if (root === "var" && block("variable", name)) return variableValue(block("variable", name));
    if (root === "local" && local(name)) return evaluate(local(name).body.attributes.get(name).value, scope);
    if (root !== "terraform_data") return fail("Unknown reference", root);
    const input = block("resource", name).attributes.get("input");
    const type = input ? evaluate(input.value, scope).type : Types.dynamic;
    return Values.object(
      new Map([
        ["id", Values.unknown(Types.string, { notNull: true })],
        ["output", Values.unknown(type)],
      ]),
    );
  };
  const scope = {
    resolve: ({ root, steps }) => ({ value: lookUp(root, steps[0]?.name), used: 1 }),
    host: {
      dir,
      home: "/home/someone",
      planTime: "2024-01-01T00:00:00Z",
      impure: (_call, compute) => (suite.kind === "plan" ? Values.unknown(Types.string) : compute()),
      providerFunction: ({ name }) =>
        TERRAFORM_PROVIDER_FUNCTIONS.get(name.replace("provider::terraform::", "")) ?? fail("Unknown function", name),
    },
  };
  return scope;
}
