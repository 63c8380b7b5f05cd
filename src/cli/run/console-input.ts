import { attempt } from "../../diagnostics/diagnostic.ts";
import { scanCode } from "../../syntax/native/scanner.ts";
import { wholeFile } from "../../syntax/native/source.ts";
import { bracketChange } from "../../syntax/native/token.ts";

/** Whether a bracket or a heredoc is still open. Any other mistake is the parser's to explain. */
export function isUnfinished(text: string): boolean {
  const tokens =
    attempt(
      () => {},
      () => scanCode(wholeFile({ name: "<console-input>", text })),
    ) ?? [];
  let open = 0;
  for (const { kind } of tokens) {
    if (kind === "missing-quote") return false;
    open += bracketChange(kind) + Number(kind === "open-heredoc") - Number(kind === "close-heredoc");
  }
  return open > 0;
}

/** As readline's completer: the names that the end of the line could become, and that end. */
export function completeName(line: string, names: readonly string[]): [string[], string] {
  const start = /[\p{ID_Continue}.:-]*$/u.exec(line)![0];
  return [names.filter((name) => name.startsWith(start)).sort(), start];
}
