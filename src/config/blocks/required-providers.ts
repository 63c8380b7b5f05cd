import { parseConstraints } from "../../addresses/constraints.ts";
import { impliedProvider, LEGACY_NAMESPACE, parseProviderSource } from "../../addresses/provider-source.ts";
import type { ProviderAddress } from "../../addresses/provider.ts";
import { attempt, error, fail, type Report } from "../../diagnostics/diagnostic.ts";
import { didYouMean } from "../../diagnostics/suggest.ts";
import { constantValue } from "../../language/constant.ts";
import { readAttributes } from "../../syntax/body.ts";
import { asList, asPairs } from "../../syntax/static.ts";
import type { Attribute, Block, Expression } from "../../syntax/tree.ts";
import type { RequiredProvider } from "../model.ts";
import { asString } from "./arguments.ts";
import { checkLocalName } from "./meta-arguments.ts";
import { nativeForm, readEach, segmentsOf } from "./references.ts";

const FIELDS = ["source", "version", "configuration_aliases"];

export function readRequiredProviders(block: Block, report: Report): [string, RequiredProvider][] {
  return [...readAttributes(block.body, report)].map(([name, entry]) => [name, readEntry(entry, report)]);
}

/** The constraint, if it is a valid one, as a list. */
export function versionConstraint(expression: Expression, report: Report): RequiredProvider["constraints"] {
  return readEach([expression], report, ({ range }) => {
    const text = asString(constantValue(expression), "version", expression);
    parseConstraints(text, range);
    return { text, range };
  });
}

function readEntry({ name, value, range }: Attribute, report: Report): RequiredProvider {
  checkLocalName(name, range, report);
  // Before providers had sources, an entry was only a version.
  const fields = value.kind === "object" ? fieldsOf(value, report) : new Map([["version", value]]);
  const source = fields.get("source");
  const version = fields.get("version");
  const aliases = fields.get("configuration_aliases");
  return {
    range,
    address: (source && attempt(report, () => sourceOf(source))) ?? impliedProvider(name),
    constraints: version ? versionConstraint(version, report) : [],
    configurationAliases: aliases ? aliasesOf(name, aliases, report) : [],
    declared: true,
  };
}

function fieldsOf(entry: Expression, report: Report): Map<string, Expression> {
  const fields = new Map<string, Expression>();
  for (const { key, value } of asPairs(entry) ?? []) {
    const name = attempt(report, () => asString(constantValue(key), "key", key));
    if (name === undefined) continue;
    fields.set(name, value);
    if (FIELDS.includes(name)) continue;
    const detail = `An entry takes only ${FIELDS.join(", ")}. The provider's settings go in a provider block.${didYouMean(name, FIELDS)}`;
    report(error("Invalid required_providers entry", detail, key.range));
  }
  return fields;
}

function sourceOf(expression: Expression): ProviderAddress {
  const address = parseProviderSource(asString(constantValue(expression), "source", expression), expression.range);
  if (address.namespace !== LEGACY_NAMESPACE) return address;
  const detail = `Only old states use "-" as a namespace. Name the real one, as in "hashicorp/${address.type}".`;
  return fail("Invalid provider source", detail, expression.range);
}

function aliasesOf(name: string, list: Expression, report: Report): string[] {
  const refuse = ({ range }: Expression) =>
    fail("Invalid configuration_aliases", `List aliases of this provider, without quotes: [${name}.ALIAS].`, range);
  const items = attempt(report, () => asList(list) ?? refuse(list)) ?? [];
  return readEach(items, report, (item) => {
    const segments = segmentsOf(nativeForm(item)) ?? [];
    const isValid = segments[0]?.name === name && segments.length <= 2 && segments.every(({ keys }) => !keys.length);
    return isValid ? (segments[1]?.name ?? []) : refuse(item);
  }).flat();
}
