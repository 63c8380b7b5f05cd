import { usesOf } from "../../language/references.ts";
import type { Expression } from "../../syntax/tree.ts";
import type { Value } from "../../values/value.ts";
import { link } from "../graph/link.ts";
import type { Walk } from "./walk.ts";

/** Evaluates an expression that is no part of the configuration, in the root module of a walk that has ended. */
export async function evaluateInRoot(walk: Walk, expression: Expression): Promise<Value> {
  for (const reference of usesOf(expression).references)
    link(reference, walk.root.node, {}, walk.session.problems.report);
  return walk.value(expression, { module: walk.root });
}
