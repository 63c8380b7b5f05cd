import { attempt, fail, type Report, warning } from "../../diagnostics/diagnostic.ts";
import { expressionOf } from "../../syntax/json-string.ts";
import { asTraversal } from "../../syntax/static.ts";
import type { Expression, Step, Traversal } from "../../syntax/tree.ts";
import { quotedText } from "./arguments.ts";

/** A name in a reference such as `module.a[each.key].b`, with the keys in brackets after it. */
export interface Segment {
  readonly name: string;
  readonly keys: Expression[];
}

/** Looks through the string that holds a reference in JSON. */
export function nativeForm(expression: Expression): Expression {
  return expression.kind === "json-string" ? expressionOf(expression) : expression;
}

/** Also takes the quotes that Terraform 0.11 needed around a reference, with a warning, and an object's bare key. */
export function unquoted(expression: Expression, report: Report): Expression {
  if (expression.kind !== "literal" || expression.value.kind !== "string") return nativeForm(expression);
  const { range, value } = expression;
  if (range.file.text[range.start] !== '"') return { kind: "traversal", root: value.value, steps: [], range };
  const inner = expressionOf({ kind: "json-string", text: value.value, range });
  if (quotedText(expression) !== undefined) {
    report(warning("Quoted references are deprecated", "A reference needs no quotes here. Remove them.", range));
  }
  return inner;
}

/** A reference with constant keys only. `example` shows the user one that would do. */
export function staticReference(expression: Expression, example: string): Traversal {
  return (
    asTraversal(expression) ??
    fail(
      "A plain reference is required",
      `This is read before anything is evaluated, so it takes only names and constant keys, as in ${example}.`,
      expression.range,
    )
  );
}

/** Undefined unless the expression is only names and keys. The keys may be computed. */
export function segmentsOf(expression: Expression): Segment[] | undefined {
  const traversal = asTraversal(expression);
  if (traversal) return withSteps([{ name: traversal.root, keys: [] }], traversal.steps);
  if (expression.kind !== "access" && expression.kind !== "index") return undefined;
  const segments = segmentsOf(expression.source);
  if (!segments) return undefined;
  if (expression.kind === "access") return withSteps(segments, expression.steps);
  segments.at(-1)!.keys.push(expression.key);
  return segments;
}

function withSteps(segments: Segment[], steps: readonly Step[]): Segment[] {
  for (const step of steps) {
    if (step.kind === "attribute") segments.push({ name: step.name, keys: [] });
    else segments.at(-1)!.keys.push({ kind: "literal", value: step.key, range: step.range });
  }
  return segments;
}

/** Reads each item on its own, so that one run reports every bad one. */
export function readEach<T>(items: readonly Expression[], report: Report, read: (item: Expression) => T): T[] {
  return items.map((item) => attempt(report, () => read(item))).filter((result) => result !== undefined);
}
