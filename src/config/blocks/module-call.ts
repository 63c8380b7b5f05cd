import { attempt, error, type Report } from "../../diagnostics/diagnostic.ts";
import { readAttributes } from "../../syntax/body.ts";
import { asPairs } from "../../syntax/static.ts";
import type { Expression } from "../../syntax/tree.ts";
import { duplicate } from "../duplicates.ts";
import type { ModuleCall, PassedProvider } from "../model.ts";
import { optional, required } from "./arguments.ts";
import { type Layers, lifecycleOf, namesOf, readContent, shape } from "./content.ts";
import { dependsOnOf, providerKey, providerReference, repetitionOf } from "./meta-arguments.ts";

const CALL = shape(["source", "version", "count", "for_each", "depends_on", "providers"], ["lifecycle"], {
  open: true,
});
const LIFECYCLE = shape(["enabled"]);

export function readModuleCall(layers: Layers, report: Report): ModuleCall | undefined {
  const content = readContent(layers, CALL, report);
  const providers = optional(content, "providers");
  const call = {
    name: namesOf(layers[0], report)[0],
    range: content.range,
    version: optional(content, "version"),
    inputs: readAttributes(content.rest, report),
    repetition: repetitionOf(content, lifecycleOf(content, LIFECYCLE, report), report),
    dependsOn: dependsOnOf(content, report),
    providers: providers && passedProviders(providers, report),
  };
  const source = required(content, "source", report);
  return source && { ...call, source };
}

export function passedProviders(expression: Expression, report: Report): Map<string, PassedProvider> {
  const pairs = asPairs(expression);
  if (!pairs) {
    const detail = "Write the pairs out, with the module's name first, as in providers = { aws = aws.west }.";
    report(error("Invalid providers argument", detail, expression.range));
  }
  const passed = new Map<string, PassedProvider>();
  for (const { key, value } of pairs ?? []) {
    const inChild = attempt(report, () => providerReference(key, report));
    const inCaller = attempt(report, () => providerReference(value, report));
    if (!inChild || !inCaller) continue;
    const name = providerKey(inChild);
    const first = passed.get(name);
    if (first) report(duplicate(`entry for "${name}"`, undefined, first.keyRange, key.range));
    else if (inChild.key) {
      report(error("Invalid providers argument", "A module's name for a provider has no key. Remove it.", key.range));
    } else passed.set(name, { ...inCaller, keyRange: key.range });
  }
  return passed;
}
