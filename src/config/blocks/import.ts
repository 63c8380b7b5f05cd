import { targetOf } from "../../addresses/parse.ts";
import { formatDeclaration } from "../../addresses/resource.ts";
import { attempt, error, fail, type Report } from "../../diagnostics/diagnostic.ts";
import type { Block, Expression } from "../../syntax/tree.ts";
import { writeValue } from "../../syntax/write.ts";
import { placeOf } from "../duplicates.ts";
import type { Import } from "../model.ts";
import { optional, required } from "./arguments.ts";
import { type Content, readContent, shape } from "./content.ts";
import { providerReference } from "./meta-arguments.ts";
import { nativeForm, segmentsOf } from "./references.ts";

const IMPORT = shape(["to", "id", "identity", "for_each", "provider"]);

export function readImport(block: Block, report: Report): Import | undefined {
  const content = readContent([block], IMPORT, report);
  const to = required(content, "to", report);
  const destination = to && attempt(report, () => destinationOf(to));
  const by = attempt(report, () => identifierOf(content));
  const written = optional(content, "provider");
  const provider = written && attempt(report, () => providerReference(written, report));
  if (!destination || !by) return undefined;
  if (provider && destination.resource.module.length > 0) {
    const detail = 'A resource in a module gets its provider from the "providers" of the call. Remove this argument.';
    report(error("Invalid provider for an import", detail, provider.range));
  }
  return { ...destination, by, provider, forEach: optional(content, "for_each"), range: block.header };
}

/** Keys that must be computed are compared while planning. */
export function withoutDuplicateImports(imports: readonly Import[], report: Report): Import[] {
  const seen = new Map<string, Import>();
  return imports.filter((block) => {
    if (block.forEach || block.keys.some((key) => key && key.kind !== "literal")) return true;
    const keys = block.keys.map((key) => (key?.kind === "literal" ? writeValue(key.value) : ""));
    const id = [formatDeclaration(block.resource), ...keys].join(" ");
    const first = seen.get(id);
    if (first) {
      const detail = `The import at ${placeOf(first.range)} has the same "to". Give each object an address of its own.`;
      report(error("Duplicate import", detail, block.range));
    } else seen.set(id, block);
    return first === undefined;
  });
}

function identifierOf(content: Content): Import["by"] {
  const id = optional(content, "id");
  const identity = optional(content, "identity");
  if (id && !identity) return { kind: "id", expression: id };
  if (identity && !id) return { kind: "identity", expression: identity };
  return fail("Invalid import block", 'Say which object to import with one of "id" and "identity".', content.range);
}

function destinationOf(to: Expression): Pick<Import, "resource" | "keys" | "toRange"> {
  const { range } = to;
  const refuse = () =>
    fail("Invalid import address", "Name a managed resource without quotes, as in aws_instance.web[each.key].", range);
  const segments = segmentsOf(nativeForm(to)) ?? refuse();
  const steps = segments.slice(1).map(({ name }) => ({ kind: "attribute", name, range }) as const);
  const target = targetOf({ kind: "traversal", root: segments[0]!.name, steps, range });
  if (target.kind !== "resource" || target.mode !== "managed") return refuse();

  const { module, mode, type, name } = target;
  const keyed = [...module.map((_, depth) => segments[2 * depth + 1]!), segments.at(-1)!];
  if (segments.some((segment) => segment.keys.length > (keyed.includes(segment) ? 1 : 0))) refuse();
  return { resource: { module, mode, type, name }, keys: keyed.map(({ keys }) => keys[0]), toRange: range };
}
