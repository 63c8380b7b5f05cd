import { DiagnosticError } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/source.ts";
import { layOut } from "./format/layout.ts";
import { modernize } from "./format/modernize.ts";
import { parseBody } from "./native/body.ts";
import { Cursor } from "./native/cursor.ts";
import { scanCode } from "./native/scanner.ts";
import { wholeFile } from "./native/source.ts";

/** The text that `fmt` writes for a file in the native syntax. Throws on syntax errors. */
export function formatSource(file: SourceFile): string {
  const source = wholeFile(file);
  const tokens = scanCode(source);
  const { body, diagnostics } = parseBody(new Cursor(source, tokens));
  if (diagnostics.length > 0) throw new DiagnosticError(diagnostics);
  const modern = { name: file.name, text: modernize(body) };
  return layOut(modern, modern.text === file.text ? tokens : scanCode(wholeFile(modern)));
}
