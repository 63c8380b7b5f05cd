import type { Report } from "../../diagnostics/diagnostic.ts";
import type { Output } from "../model.ts";
import { boolArgument, deprecation, required, stringArgument } from "./arguments.ts";
import { conditionsOf } from "./conditions.ts";
import { type Layers, namesOf, readContent, shape } from "./content.ts";
import { dependsOnOf } from "./meta-arguments.ts";
import { constraintOf } from "./variable.ts";

const OUTPUT = shape(
  ["value", "description", "type", "sensitive", "ephemeral", "deprecated", "depends_on"],
  ["precondition", "postcondition"],
  { refused: { postcondition: "An output is checked before it has a value. Use a precondition block." } },
);

export function readOutput(layers: Layers, report: Report): Output | undefined {
  const content = readContent(layers, OUTPUT, report);
  const output = {
    name: namesOf(layers[0], report)[0],
    range: content.range,
    description: stringArgument(content, "description", report),
    constraint: constraintOf(content, report),
    sensitive: boolArgument(content, "sensitive", report) ?? false,
    ephemeral: boolArgument(content, "ephemeral", report) ?? false,
    deprecated: deprecation(content, report),
    dependsOn: dependsOnOf(content, report),
    preconditions: conditionsOf(content, "precondition", report),
  };
  const value = required(content, "value", report);
  return value && { ...output, value };
}
