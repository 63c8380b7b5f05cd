// Imports that happen outside a plan: the `import` command, and finding the objects to write blocks for.
import { formatDeclaration, formatInstance, type InstanceAddress } from "../addresses/resource.ts";
import { fail } from "../diagnostics/diagnostic.ts";
import type { State, StoredObject } from "../state/model.ts";
import { Evaluator } from "./evaluate/declarations.ts";
import { inspectDeclarations } from "./evaluate/inspect.ts";
import { findModuleInstance } from "./evaluate/module-instance.ts";
import { resourceInstance } from "./evaluate/resource-instance.ts";
import { Walk } from "./evaluate/walk.ts";
import type { ImportDeclaration } from "./graph/declaration.ts";
import { createdBeforeDestroy, resourceDependencies } from "./graph/dependencies.ts";
import { bindProvider } from "./graph/provider-binding.ts";
import { accessToInstance } from "./objects/access.ts";
import type { BlockToWrite } from "./plan/generate-config.ts";
import { type ImportKey, importObject, ImportRequests } from "./plan/imports.ts";
import { observed } from "./run/operations.ts";
import { eachInstance, type GivenValues, type Session } from "./run/session.ts";
import { schemaOfBlock } from "./schemas.ts";
import { encodeStored } from "./stored.ts";

interface Start {
  readonly state: State;
  readonly variables: GivenValues;
}

/** The object with this id, as the state is to hold it at an address that the configuration declares. */
export async function importInto(
  session: Session,
  { state, variables }: Start,
  address: InstanceAddress,
  id: string,
): Promise<StoredObject> {
  const { graph } = session;
  const name = formatInstance(address);
  const declaration =
    graph.resources.get(formatDeclaration(address)) ??
    fail(
      "No block to import into",
      `The configuration has no resource block for ${name}. Write one first, or have it written with "terrane import -generate".`,
    );
  const walk = new Walk(session, { phase: "inspect", variables, lenient: true });
  await using evaluator = new Evaluator(walk);
  await inspectDeclarations(evaluator, declaration.needs, state.objects, "read");
  session.problems.throwErrors();

  const module = findModuleInstance(walk.root, address.module);
  const expansion = module && (await walk.expand(declaration.resource.repetition, { module }));
  const repeat = expansion?.kind === "unknown" ? { key: address.key } : expansion?.instances.get(address.key);
  if (!module || !repeat)
    fail(
      "No instance to import into",
      `The configuration has no instance ${name}. Correct the key, or the count or for_each that should give it.`,
    );
  const access = await accessToInstance(walk, evaluator.providers, resourceInstance(declaration, module, repeat));
  let stored: StoredObject | undefined;
  await observed(session, address, "import", undefined, async () => {
    const object = await importObject(session, { id }, access);
    const placement = {
      address,
      provider: access.provider.address,
      tainted: false,
      dependencies: resourceDependencies(graph)(declaration),
    };
    stored = encodeStored(object, declaration.schema, {
      ...placement,
      createBeforeDestroy: createdBeforeDestroy(graph).has(declaration),
    });
    return object.value;
  });
  await evaluator.finish();
  return stored!;
}

export interface UndeclaredImport extends BlockToWrite {
  readonly by: ImportKey;
}

/** The objects of the `import` blocks that name no resource block, by address. */
export async function findUndeclared(session: Session, { state, variables }: Start): Promise<UndeclaredImport[]> {
  const { graph, schemas } = session;
  const blocks = graph.declarations.filter(
    (one): one is ImportDeclaration =>
      one.kind === "import" && !graph.resources.has(formatDeclaration(one.import.resource)),
  );
  const bindings = new Map(
    blocks.map((block) => {
      const { provider, resource, range } = block.import;
      if (resource.module.length > 0 || block.import.keys.some((key) => key !== undefined)) {
        fail(
          "Cannot generate this block",
          "Blocks are generated only in the root module, and without count or for_each. Write this one yourself.",
          range,
        );
      }
      const implied = { name: resource.type.split("_")[0]!, alias: undefined, key: undefined, range: undefined };
      return [block, bindProvider(graph.root, provider ?? implied, range)] as const;
    }),
  );
  const walk = new Walk(session, { phase: "inspect", variables, lenient: true });
  await using evaluator = new Evaluator(walk);
  await inspectDeclarations(
    evaluator,
    [...blocks, ...[...bindings.values()].map(({ declaration }) => declaration)],
    state.objects,
    "read",
  );
  session.problems.throwErrors();

  const requests = new ImportRequests(walk);
  const found: UndeclaredImport[] = [];
  await eachInstance(session, [...bindings], async ([block, binding]) => {
    for (const { address, by } of await requests.evaluate(block)) {
      const subject = { address: formatInstance(address) };
      if (state.objects.has(subject.address)) continue;
      const provider = await evaluator.providers.bind(binding, { module: walk.root }, subject.address);
      const schema = schemaOfBlock(schemas, binding.declaration.address, "managed", address.type, block.range);
      const { value } = await importObject(session, by, { address, provider, schema, subject, meta: undefined });
      const written = block.import.provider?.range;
      found.push({
        ...address,
        by,
        provider: written?.file.text.slice(written.start, written.end),
        schema: schema.block,
        value,
      });
    }
  });
  await evaluator.finish();
  return found.sort((a, b) => (`${a.type}.${a.name}` < `${b.type}.${b.name}` ? -1 : 1));
}
