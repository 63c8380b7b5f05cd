// Reading an expression for its form, not its value. Each `as` function gives undefined for any other form.
import { attempt } from "../diagnostics/diagnostic.ts";
import { isIdentifier } from "./identifier.ts";
import { expressionOf } from "./json-string.ts";
import type { Call, Expression, ObjectConstructor, Step, Traversal } from "./tree.ts";
import { writeValue } from "./write.ts";

export function asTraversal(expression: Expression): Traversal | undefined {
  const node = asNative(expression);
  if (node?.kind === "traversal") return node;
  const head = node?.kind === "access" && node.source.kind === "literal" ? asTraversal(node.source) : undefined;
  if (head && node?.kind === "access") return { ...head, steps: node.steps, range: node.range };
  if (node?.kind !== "literal") return undefined;
  // true, false, null and an object's bare key are parsed as literals, but written as names.
  const { range } = node;
  const root = range.file.text.slice(range.start, range.end);
  return isIdentifier(root) ? { kind: "traversal", root, steps: [], range } : undefined;
}

export function asKeyword(expression: Expression): string | undefined {
  const traversal = asTraversal(expression);
  return traversal?.steps.length === 0 ? traversal.root : undefined;
}

export function asList(expression: Expression): readonly Expression[] | undefined {
  return expression.kind === "tuple" ? expression.items : undefined;
}

export function asPairs(expression: Expression): ObjectConstructor["items"] | undefined {
  return expression.kind === "object" ? expression.items : undefined;
}

export function asCall(expression: Expression): Call | undefined {
  const node = asNative(expression);
  return node?.kind === "call" ? node : undefined;
}

export function formatTraversal(root: string, steps: readonly Step[]): string {
  return (
    root + steps.map((step) => (step.kind === "attribute" ? `.${step.name}` : `[${writeValue(step.key)}]`)).join("")
  );
}

function asNative(expression: Expression): Expression | undefined {
  return expression.kind === "json-string"
    ? attempt(
        () => {},
        () => expressionOf(expression),
      )
    : expression;
}
