import { formatDeclaration, type InstanceKey, type ObjectAddress } from "../../../addresses/resource.ts";
import type { Repetition } from "../../../config/model.ts";
import type { Graph, ModuleNode } from "../../graph/declaration.ts";
import { declarationOf, type Statement } from "./statements.ts";

/**
 * Adding or removing `count` keeps the first instance of a resource or a module, unless a `moved` block speaks of it.
 * Each method gives the object's new address, or undefined if it stays.
 */
export class ImpliedMoves {
  readonly #mentioned: ReadonlySet<string>;

  constructor(
    private readonly graph: Graph,
    statements: readonly Statement[],
  ) {
    this.#mentioned = new Set(
      statements.flatMap(({ source, destination }) => [source, destination].map(declarationOf)),
    );
  }

  ofInstance(address: ObjectAddress): ObjectAddress | undefined {
    if ((address.key ?? 0) !== 0) return undefined;
    const id = formatDeclaration(address);
    const key = this.#keyOf(id, this.graph.resources.get(id)?.resource, address.key);
    return key === address.key ? undefined : { ...address, key };
  }

  ofModule(address: ObjectAddress): ObjectAddress | undefined {
    if (address.module.every(({ key }) => (key ?? 0) !== 0)) return undefined;
    let node: ModuleNode | undefined = this.graph.root;
    const module = address.module.map(({ name, key }) => {
      node = node?.children.get(name);
      return { name, key: node ? this.#keyOf(node.id, node.call?.call, key) : key };
    });
    return module.every(({ key }, depth) => key === address.module[depth]!.key) ? undefined : { ...address, module };
  }

  #keyOf(
    id: string,
    block: { readonly repetition: Repetition | undefined } | undefined,
    key: InstanceKey,
  ): InstanceKey {
    const kind = block?.repetition?.kind;
    if (block === undefined || kind === "for_each" || (key ?? 0) !== 0 || this.#mentioned.has(id)) return key;
    return kind === "count" ? 0 : undefined;
  }
}
