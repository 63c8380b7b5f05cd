import { error, type Report, warning } from "../../diagnostics/diagnostic.ts";
import { readPartOfBody } from "../../syntax/body.ts";
import { isIdentifier } from "../../syntax/identifier.ts";
import type { Block, Body } from "../../syntax/tree.ts";
import type { ProviderBlock, RequiredProvider } from "../model.ts";
import { optional, stringArgument } from "./arguments.ts";
import { type Layers, readContent, shape } from "./content.ts";
import { checkLocalName, providerKey } from "./meta-arguments.ts";
import { versionConstraint } from "./required-providers.ts";

const reserved = "The language keeps this name for itself. If it is the provider's own setting, put it in a _ block.";
const PROVIDER = shape(["alias", "version", "for_each", "count", "depends_on", "source"], ["lifecycle", "locals"], {
  open: true,
  refused: {
    count: "To repeat a provider, give it an alias and for_each.",
    source: "A provider's source goes in required_providers, in the terraform block.",
    depends_on: reserved,
    lifecycle: reserved,
    locals: reserved,
  },
});
const ALIAS = shape(["alias"]);

/** The "NAME" or "NAME.ALIAS" that a block declares or overrides. Reading the block reports what is wrong with it. */
export function keyOfProviderBlock({ labels: [name = ""], body, header }: Block): string {
  const { attributes, rest } = readPartOfBody(body, ALIAS, () => {});
  const content = { attributes, rest, blocks: new Map(), range: header };
  const unreadable = attributes.has("alias") ? `${header.file.name}:${header.start}` : undefined;
  return providerKey({ name, alias: stringArgument(content, "alias", () => {}) ?? unreadable });
}

export function readProvider(layers: Layers, report: Report): ProviderBlock & Pick<RequiredProvider, "constraints"> {
  const content = readContent(layers, PROVIDER, report);
  const name = layers[0].labels[0] ?? "";
  checkLocalName(name, content.range, report);
  const alias = stringArgument(content, "alias", report);
  if (alias !== undefined && !isIdentifier(alias)) {
    const detail =
      "Start an alias with a letter or an underscore, and use only letters, digits, underscores and dashes.";
    report(error("Invalid provider alias", detail, optional(content, "alias")?.range));
  }
  const forEach = optional(content, "for_each");
  if (forEach && !content.attributes.has("alias")) {
    const detail = "A provider's default configuration has exactly one instance. Add an alias to this block.";
    report(error("A provider with for_each needs an alias", detail, forEach.range));
  }
  const version = optional(content, "version");
  if (version) {
    const detail = "Move the constraint to required_providers, in the terraform block.";
    report(warning("A version in a provider block is deprecated", detail, version.range));
  }
  return {
    name,
    alias,
    forEach,
    range: content.range,
    body: content.rest,
    isEmpty: !version && isEmpty(content.rest),
    constraints: version ? versionConstraint(version, report) : [],
  };
}

function isEmpty(body: Body): boolean {
  switch (body.kind) {
    case "native":
      return body.attributes.size === 0 && body.blocks.length === 0;
    case "json":
      return body.properties.every(({ name }) => name === "//");
    case "overridden":
      return isEmpty(body.base) && isEmpty(body.override);
  }
}
