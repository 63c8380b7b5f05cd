import { fail } from "../../diagnostics/diagnostic.ts";
import type { Expression, Step, Traversal } from "../../syntax/tree.ts";

/** A reference such as `aws_instance.web[each.key].id`, which names an object and is not evaluated. */
export interface KeyedReference {
  /** Up to the computed key; the whole reference if it has none. */
  readonly head: Traversal;
  readonly key: Expression | undefined;
  readonly tail: readonly Step[];
}

export function keyedReference(expression: Expression): KeyedReference {
  const [inner, tail] = expression.kind === "access" ? [expression.source, expression.steps] : [expression, []];
  if (inner.kind === "traversal") return { head: inner, key: undefined, tail };
  if (inner.kind === "index" && inner.source.kind === "traversal") return { head: inner.source, key: inner.key, tail };
  return fail(
    "Invalid reference",
    "Name one block here, with an instance key or attribute if needed, as in TYPE.NAME[each.key].id.",
    expression.range,
  );
}
