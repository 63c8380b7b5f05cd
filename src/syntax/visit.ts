import { attempt } from "../diagnostics/diagnostic.ts";
import { templateOf } from "./json-string.ts";
import { childrenOf as nativeChildrenOf } from "./native/children.ts";
import type { Expression } from "./tree.ts";

/** The expressions directly inside one. A JSON string's child is its template, if that parses. */
export function childrenOf(expression: Expression): readonly Expression[] {
  if (expression.kind !== "json-string") return nativeChildrenOf(expression);
  const template = attempt(
    () => {},
    () => templateOf(expression),
  );
  return template ? [template] : [];
}
