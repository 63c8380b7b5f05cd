// Random histories of one configuration: dependencies added and reversed, renames, replacement, repetition, modules.
import fc from "fast-check";

const NODES = 5;
const rarely = fc.nat(3).map((roll) => roll === 0);

const node = fc.record({
  absent: rarely,
  renamed: rarely,
  inModule: rarely,
  createFirst: rarely,
  count: fc.constantFrom(undefined, undefined, undefined, 1, 2),
  replacing: rarely,
  updating: rarely,
  // For each other node: whether this one uses it, and whether a new one of that means a new one of this.
  uses: fc.array(fc.constantFrom("", "", "input", "triggers"), { minLength: NODES, maxLength: NODES }),
});

const version = fc.record({
  nodes: fc.array(node, { minLength: NODES, maxLength: NODES }),
  order: fc.shuffledSubarray([...Array(NODES).keys()], { minLength: NODES }),
  // The nodes whose operations fail at the first attempt.
  failing: fc.subarray([...Array(NODES).keys()], { maxLength: 2 }),
});

export const histories = fc.array(version, { minLength: 2, maxLength: 4 });

const nameOf = ({ renamed }, index) => `${renamed ? "m" : "n"}${index}`;

/** The files of one version. `type` has the arguments of `terraform_data`. */
export function render(type, { nodes, order }, earlier) {
  const addressOf = (one, index) => `${one.inModule ? "module" : type}.${nameOf(one, index)}`;
  const lifecycle = (createFirst) => `lifecycle { create_before_destroy = ${createFirst} }`;
  const blocks = order.flatMap((index, position) => {
    const one = nodes[index];
    if (one.absent) return [];
    const used = (how) => order.slice(0, position).filter((other) => !nodes[other].absent && one.uses[other] === how);
    const list = (how, flag) =>
      `flatten(["node${index}", "${flag}", ${used(how).map((other) => `${addressOf(nodes[other], other)}[*].id`)}])`;
    const body = `${one.count ? `count = ${one.count}` : ""}
      input = ${list("input", one.updating)}
      triggers_replace = ${list("triggers", one.replacing)}`;
    const block = one.inModule
      ? `module "${nameOf(one, index)}" {\nsource = "./${one.createFirst}"\n${body}\n}`
      : `resource "${type}" "${nameOf(one, index)}" {\n${body}\n${lifecycle(one.createFirst)}\n}`;
    const before = earlier?.nodes[index];
    const isRenamed = before && before.inModule === one.inModule && before.renamed !== one.renamed;
    return isRenamed
      ? [block, `moved {\nfrom = ${addressOf(before, index)}\nto = ${addressOf(one, index)}\n}`]
      : [block];
  });
  const module = (createFirst) => `variable "input" {}
    variable "triggers_replace" {}
    resource "${type}" "inner" {
      input = var.input
      triggers_replace = var.triggers_replace
      ${lifecycle(createFirst)}
    }
    output "id" { value = ${type}.inner.id }`;
  return { "main.tf": blocks.join("\n"), "true/main.tf": module(true), "false/main.tf": module(false) };
}
