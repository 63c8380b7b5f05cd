import { type Diagnostic, DiagnosticError, type Report } from "../../diagnostics/diagnostic.ts";
import type { Range } from "../../diagnostics/source.ts";
import { rangeInBody } from "../../language/locate.ts";
import type { Reply } from "../../providers/provider.ts";
import type { Body } from "../../syntax/tree.ts";
import { formatPath } from "../../values/path.ts";
import type { BlockSchema } from "../../values/schema.ts";
import type { Value } from "../../values/value.ts";
import { childValues } from "../../values/walk.ts";

/** Shorter secrets would match ordinary words. */
const SHORTEST_SECRET = 4;

/** What a provider's diagnostics are about. */
export interface Subject {
  readonly address: string;
  readonly block?: { readonly range: Range; readonly body: Body; readonly schema: BlockSchema } | undefined;
  /** What the provider was given, with its marks. */
  readonly values?: readonly Value[];
}

/** Passes a reply's warnings on and throws its errors, each at its place in the configuration. */
export function accept<R extends Reply>(reply: R, subject: Subject, warn: Report): R {
  const errors = errorsOf(reply, subject, warn);
  if (errors.length > 0) throw new DiagnosticError(errors);
  return reply;
}

export function errorsOf(reply: Reply, { address, block, values = [] }: Subject, warn: Report): Diagnostic[] {
  if (reply.diagnostics.length === 0) return [];
  const hide = secretHider(values);
  const errors: Diagnostic[] = [];
  for (const { severity, summary, detail, path } of reply.diagnostics) {
    const range = block && ((path && rangeInBody(block.body, block.schema, path)) || block.range);
    const about = !block && path?.length ? `\n\nThis concerns ${address}${formatPath(path)}.` : "";
    const diagnostic = { severity, summary: hide(summary), detail: hide(detail + about), range, address };
    if (severity === "error") errors.push(diagnostic);
    else warn(diagnostic);
  }
  return errors;
}

/** Providers and programs know nothing of marks, and often quote what they were given. */
export function secretHider(values: readonly Value[]): (text: string) => string {
  const secrets = values.flatMap((value) => secretsIn(value, false)).sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((shown, secret) => shown.replaceAll(secret, "(sensitive value)"), text);
}

function secretsIn(value: Value, insideSecret: boolean): string[] {
  if (!insideSecret && value.deepMarks === 0) return [];
  const secret = insideSecret || value.marks !== 0;
  if (value.kind === "string") return value.value.length >= SHORTEST_SECRET ? [value.value] : [];
  return childValues(value).flatMap((child) => secretsIn(child, secret));
}
