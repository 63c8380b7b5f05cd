import { error, type Report } from "../../diagnostics/diagnostic.ts";
import { usesOf } from "../../language/references.ts";
import { readAttributes } from "../../syntax/body.ts";
import type { Block, Body } from "../../syntax/tree.ts";
import type { Provisioner } from "../model.ts";
import { keywordArgument } from "./arguments.ts";
import { blocksOf, type Content, readContent, shape } from "./content.ts";
import { isInstanceKey } from "./lifecycle.ts";

const PROVISIONER = shape(["when", "on_failure"], ["connection", "lifecycle"], {
  open: true,
  refused: { lifecycle: "It belongs to the resource. Move it out of the provisioner." },
});

const WITHDRAWN = new Set(["chef", "habitat", "puppet", "salt-masterless"]);
const KNOWN_WHEN_DESTROYING = new Set(["self", "path", "terraform", "tofu"]);

/** The provisioners of a `resource` or `removed` block. */
export function provisionersOf(owner: Content, report: Report): Provisioner[] {
  return blocksOf(owner, "provisioner").map((block) => readProvisioner(block, owner, report));
}

function readProvisioner(block: Block, owner: Content, report: Report): Provisioner {
  const type = block.labels[0] ?? "";
  if (WITHDRAWN.has(type)) {
    const detail = `The "${type}" provisioner is no longer part of the language. Run the tool with "remote-exec".`;
    report(error("Withdrawn provisioner", detail, block.header));
  }
  const content = readContent([block], PROVISIONER, report);
  const when = keywordArgument(content, "when", ["create", "destroy"], report) ?? "create";
  const onFailure = keywordArgument(content, "on_failure", ["fail", "continue"], report) ?? "fail";
  const connections = [...blocksOf(owner, "connection"), ...blocksOf(content, "connection")].map(({ body }) => body);
  if (when === "destroy") for (const body of [content.rest, ...connections]) checkDestroyReferences(body, report);
  return { type, range: block.header, body: content.rest, when, onFailure, connections };
}

function checkDestroyReferences(body: Body, report: Report): void {
  // Stray blocks are reported when the body is decoded by its schema.
  for (const { value } of readAttributes(body, () => {}).values()) {
    for (const reference of usesOf(value).references) {
      if (KNOWN_WHEN_DESTROYING.has(reference.root) || isInstanceKey(reference)) continue;
      const detail =
        "Other objects may be gone by the time this one is destroyed, so a destroy provisioner and its connection can use only self, count.index, each.key, path and terraform. Keep the value in an argument of the resource, and read it from self.";
      report(error("Invalid reference from a destroy provisioner", detail, reference.range));
    }
  }
}
