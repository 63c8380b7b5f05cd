// The trees that `providers` and `modules` draw.
import { formatConstraints, parseConstraints } from "../../addresses/constraints.ts";
import type { Config } from "../../config/model.ts";
import type { ListedModule, ProviderUse } from "../../project/install/inspect.ts";
import { printable } from "./style.ts";

interface Branch {
  readonly label: string;
  readonly children: readonly Branch[];
}

export function renderProviderUse({ config, tests, inState, nameOf }: ProviderUse): string {
  function branchesOf({ module, children }: Config): Branch[] {
    const providers = Array.from(module.requiredProviders.values(), ({ address, constraints }) => {
      const wanted = formatConstraints(constraints.flatMap(({ text }) => parseConstraints(text)));
      return `provider[${nameOf(address)}] ${wanted}`.trimEnd();
    });
    return [
      ...[...new Set(providers)].sort().map((label) => ({ label, children: [] })),
      ...Array.from(children, ([name, child]) => ({ label: `module.${name}`, children: branchesOf(child) })),
    ];
  }
  const runs = tests.map(({ call: { path }, config: tested }) => ({
    label: `${path.slice(0, -1).join(".")}, run.${path.at(-1)}`,
    children: branchesOf(tested),
  }));
  const stored = inState.map((name) => `    provider[${name}]\n\n`).join("");
  return printable(
    `\nProviders required by configuration:\n.\n${draw([...branchesOf(config), ...runs])}\n${stored && `Providers required by state:\n\n${stored}`}`,
  );
}

export function renderModules(modules: readonly ListedModule[]): string {
  const branchOf = ({ path, source, version, constraint, children }: ListedModule): Branch => ({
    label: [`"${path.at(-1)}"[${source}]`, version, constraint && `(${constraint})`].filter(Boolean).join(" "),
    children: children.map(branchOf),
  });
  if (modules.length === 0) return "The configuration calls no modules.\n";
  return printable(`\nModules declared by configuration:\n.\n${draw(modules.map(branchOf))}\n`);
}

function draw(branches: readonly Branch[], margin = ""): string {
  const lines = branches.map(({ label, children }, index) => {
    const [fork, below] = index === branches.length - 1 ? ["└── ", "    "] : ["├── ", "│   "];
    return `${margin}${fork}${label}\n${draw(children, margin + below)}`;
  });
  return lines.join("");
}
