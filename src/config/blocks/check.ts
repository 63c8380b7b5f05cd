import { error, type Report } from "../../diagnostics/diagnostic.ts";
import type { Check, Resource } from "../model.ts";
import { conditionsOf } from "./conditions.ts";
import { blocksOf, type Layers, namesOf, readContent, shape } from "./content.ts";
import { readResource } from "./resource.ts";

const CHECK = shape([], ["assert", "data"]);

export function readCheck(layers: Layers, report: Report): { check: Check; data: Resource | undefined } {
  const [name] = namesOf(layers[0], report);
  const content = readContent(layers, CHECK, report);
  if (!content.blocks.has("assert")) {
    report(error("A check without assertions", "Add an assert block, or remove the check.", content.range));
  }
  const [data] = blocksOf(content, "data");
  return {
    check: { name, range: content.range, assertions: conditionsOf(content, "assert", report) },
    data: data && readResource([data], report, name),
  };
}
