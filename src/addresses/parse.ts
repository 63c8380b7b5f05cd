import { diagnosticsOf, fail } from "../diagnostics/diagnostic.ts";
import type { Range } from "../diagnostics/source.ts";
import { parseTraversal } from "../syntax/parse.ts";
import type { Step, Traversal } from "../syntax/tree.ts";
import { impliedProvider, parseProviderSource } from "./provider-source.ts";
import type { ProviderConfigAddress } from "./provider.ts";
import type { InstanceAddress, InstanceKey, ModuleAddress, ModuleStep } from "./resource.ts";
import type { Target } from "./target.ts";

export { parseProviderSource };

/** A name in an address, with the key in brackets after it. */
interface Part {
  readonly name: string;
  readonly key: InstanceKey;
}

/** Ends the parse, given the reason as a clause. */
type Refuse = (reason: string) => never;

/** Roots that mean something other than a resource type. `resource.` before one makes it a type. */
export const RESERVED_ROOTS: ReadonlySet<string> = new Set([
  "count",
  "each",
  "local",
  "module",
  "path",
  "self",
  "terraform",
  "var",
]);

export function parseTarget(text: string): Target {
  const refuse = refusing(text);
  return targetOfParts(partsOfText(text, refuse), refuse);
}

export function targetOf(traversal: Traversal): Target {
  const { file, start, end } = traversal.range;
  const refuse = refusing(file.text.slice(start, end), traversal.range);
  return targetOfParts(partsOf(traversal, refuse), refuse);
}

export function parseInstanceAddress(text: string): InstanceAddress {
  const target = parseTarget(text);
  if (target.kind === "module") return refusing(text)("it names a module. Add the resource's TYPE.NAME after it");
  const { module, mode, type, name, key } = target;
  return { module, mode, type, name, key };
}

/** The empty text is the root module. */
export function parseModuleAddress(text: string): ModuleAddress {
  if (text === "") return [];
  const target = parseTarget(text);
  return target.kind === "module" ? target.module : refusing(text)("a module is written module.NAME");
}

/** Reads what `formatProviderConfig` writes, and the `provider.NAME.ALIAS` of states from before namespaces. */
export function parseProviderConfig(text: string): ProviderConfigAddress {
  const refuse: Refuse = refusing(text);
  const { module, rest } = splitModule(partsOfText(text, refuse), refuse);
  const [keyword, ...after] = rest;
  const source = keyword?.key;
  const legacyName = source === undefined ? after.shift()?.name : undefined;
  const provider = typeof source === "string" ? parseProviderSource(source) : legacyName && impliedProvider(legacyName);
  const [alias, ...extra] = after;
  if (keyword?.name !== "provider" || !provider || extra.length > 0) {
    refuse('a provider is written provider["HOST/NAMESPACE/TYPE"], perhaps with .ALIAS after it');
  }
  if (module.some(({ key }) => key !== undefined)) refuse("the modules around a provider have no keys");
  const address = { module: module.map(({ name }) => name), provider, alias: alias?.name };
  return alias?.key === undefined ? address : { ...address, key: alias.key };
}

function refusing(text: string, range?: Range): Refuse {
  return (reason) => fail("Invalid address", `${text || "The empty text"} is not a valid address: ${reason}.`, range);
}

function partsOfText(text: string, refuse: Refuse): Part[] {
  let traversal: Traversal;
  try {
    traversal = parseTraversal({ name: "<address>", text });
  } catch (caught) {
    diagnosticsOf(caught);
    return refuse(
      text.includes("[")
        ? `a key is a whole number or a string in double quotes. Keep the shell from removing those, as in 'TYPE.NAME["key"]'`
        : "write names with dots between them, as in TYPE.NAME or module.NAME",
    );
  }
  return partsOf(traversal, refuse);
}

function partsOf({ root, steps }: Traversal, refuse: Refuse): Part[] {
  const parts: Part[] = [{ name: root, key: undefined }];
  for (const step of steps) {
    if (step.kind === "attribute") {
      parts.push({ name: step.name, key: undefined });
      continue;
    }
    const { name, key } = parts.pop()!;
    if (key !== undefined) refuse("a name takes one key at most");
    parts.push({ name, key: keyOf(step, refuse) });
  }
  return parts;
}

function keyOf({ key }: Step & { kind: "index" }, refuse: Refuse): InstanceKey {
  if (key.kind === "string") return key.value;
  if (key.kind === "number" && typeof key.value === "number") return key.value;
  return refuse("a key is a whole number or a string");
}

function splitModule(parts: readonly Part[], refuse: Refuse): { module: ModuleAddress; rest: Part[] } {
  const module: ModuleStep[] = [];
  let next = 0;
  for (; parts[next]?.name === "module"; next += 2) {
    const call = parts[next + 1];
    if (!call || parts[next]!.key !== undefined) refuse('"module" is followed by a dot and the name of the call');
    module.push(call);
  }
  return { module, rest: parts.slice(next) };
}

function targetOfParts(parts: readonly Part[], refuse: Refuse): Target {
  const { module, rest } = splitModule(parts, refuse);
  const first = rest[0]?.name;
  if (first === undefined) return { kind: "module", module };
  if (RESERVED_ROOTS.has(first)) refuse(`"${first}" is not a resource type. Name a resource or a module`);
  const mode = first === "data" || first === "ephemeral" ? first : "managed";
  const hasPrefix = mode !== "managed" || (first === "resource" && rest.length > 2);
  const [type, last, ...extra] = rest.slice(Number(hasPrefix));
  if (!type || !last) refuse(`a resource is written ${hasPrefix ? `${first}.` : ""}TYPE.NAME`);
  if (extra.length > 0) refuse("it ends with the resource's name or key, and cannot name an attribute");
  if (rest.some((part) => part !== last && part.key !== undefined)) refuse("the key goes after the resource's name");
  return { kind: "resource", module, mode, type: type.name, name: last.name, key: last.key };
}
