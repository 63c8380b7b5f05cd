import { attempt, type Diagnostic, fail } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/source.ts";
import { emptyBody } from "./body.ts";
import { jsonBodyOf } from "./json/body.ts";
import { parseJsonFile } from "./json/parse.ts";
import { parseBody } from "./native/body.ts";
import { Cursor } from "./native/cursor.ts";
import { wholeExpression, wholeTemplate } from "./native/parse.ts";
import { scanCode } from "./native/scanner.ts";
import { wholeFile } from "./native/source.ts";
import { asTraversal } from "./static.ts";
import type { Body, Expression, Traversal } from "./tree.ts";

/** With errors, the body holds only the top-level items that have none. */
export function parseFile(
  file: SourceFile,
  isJson = file.name.endsWith(".json"),
): { body: Body; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const report = (diagnostic: Diagnostic) => diagnostics.push(diagnostic);
  const body = attempt(report, () => {
    if (isJson) return jsonBodyOf(parseJsonFile(file), report);
    const source = wholeFile(file);
    const parsed = parseBody(new Cursor(source, scanCode(source)));
    diagnostics.push(...parsed.diagnostics);
    return parsed.body;
  });
  return { body: body ?? emptyBody({ file, start: 0, end: 0 }), diagnostics };
}

export function parseExpression(file: SourceFile): Expression {
  return wholeExpression(wholeFile(file));
}

export function parseTemplate(file: SourceFile): Expression {
  return wholeTemplate(wholeFile(file));
}

export function parseTraversal(file: SourceFile): Traversal {
  const expression = parseExpression(file);
  const detail = 'An address is names joined by dots, with numbers or quoted keys in brackets: module.a["b"].c.d[0].';
  return asTraversal(expression) ?? fail("Invalid address", detail, expression.range);
}
