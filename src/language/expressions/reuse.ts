// Keeps `element(a[*].id, count.index)` and `sort(local.names)[i]` linear: a costly part of an expression gives its
// last result again for as long as its references lead to the very same values.
import type { Expression } from "../../syntax/tree.ts";
import type { Value } from "../../values/value.ts";
import { usesOf } from "../references.ts";
import type { Resolved } from "../scope.ts";
import { followReference } from "./access.ts";
import { type Context, findBinding } from "./context.ts";
import { SPLAT_ITEM } from "./splat.ts";

/** Values inside a result, or rounds of loops, from which it pays to compare the inputs. */
const COSTLY = 64;
const COSTLY_TEXT = 16 * COSTLY;

interface Remembered {
  readonly inputs: readonly Resolved[];
  readonly result: Value;
}

/** Null after the first costly evaluation: most have no second, and their results must not be kept alive. */
const remembered = new WeakMap<Expression, Remembered | null>();

export function reusing<E extends Expression>(
  context: Context,
  node: E,
  evaluate: (context: Context, node: E) => Value,
): Value {
  const last = remembered.get(node);
  const inputs = last === undefined ? undefined : inputsOf(context, node);
  if (last && inputs && areSame(inputs, last.inputs)) return last.result;

  const { loopRounds, hostUses, mistakeCount } = context;
  const result = evaluate(context, node);
  const isRepeatable = context.hostUses === hostUses && context.mistakeCount === mistakeCount;
  if (isRepeatable && (isLarge(result) || context.loopRounds - loopRounds >= COSTLY)) {
    remembered.set(node, inputs ? { inputs, result } : null);
  } else if (last !== undefined) remembered.delete(node);
  return result;
}

function isLarge(value: Value): boolean {
  return value.kind === "string" ? value.value.length >= COSTLY_TEXT : "parts" in value && value.parts >= COSTLY;
}

/** Undefined if there is no telling, because a reference cannot be resolved. */
function inputsOf({ scope, bindings }: Context, node: Expression): Resolved[] | undefined {
  const item = node.kind === "splat" && findBinding(bindings, SPLAT_ITEM);
  const inputs = item ? [{ value: item.value, used: 0 }] : [];
  for (const reference of usesOf(node).references) {
    const input = followReference(reference, scope, bindings);
    if (!input) return undefined;
    inputs.push(input);
  }
  return scope && inputs;
}

function areSame(a: readonly Resolved[], b: readonly Resolved[]): boolean {
  return a.every(({ value, used }, i) => value === b[i]?.value && used === b[i].used);
}
