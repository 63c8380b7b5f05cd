// RFC 4180, where a line may end in LF too, and empty lines are skipped.
import { refuse } from "./refusal.ts";

export interface CsvRecord {
  readonly fields: readonly string[];
  /** Counted only when an error needs it. */
  line(): number;
}

const PLAIN_FIELD = /[^,\n"]*/y;

export function parseCsv(source: string, parameter: string): CsvRecord[] {
  const text = source.replace(/\r(\n|$)/g, "$1");
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const reject = (problem: string): never => refuse(parameter, `is not valid CSV: on line ${lineAt(at)}, ${problem}`);
  let at = 0;

  function quotedField(): string {
    let end = text.indexOf('"', at + 1);
    while (end >= 0 && text[end + 1] === '"') end = text.indexOf('"', end + 2);
    if (end < 0) reject("a quote is never closed");
    const field = text.slice(at + 1, end).replaceAll('""', '"');
    at = end + 1;
    return field;
  }

  function plainField(): string {
    PLAIN_FIELD.lastIndex = at;
    const field = PLAIN_FIELD.exec(text)![0];
    at += field.length;
    return field;
  }

  const records: CsvRecord[] = [];
  for (; at < text.length; at++) {
    if (text[at] === "\n") continue;
    const start = at;
    const fields: string[] = [];
    do fields.push(text[at] === '"' ? quotedField() : plainField());
    while (text[at] === "," && ++at);
    if (at < text.length && text[at] !== "\n") {
      reject("a field is only partly in quotes. Quote the whole field, and double the quotes inside it");
    }
    records.push({ fields, line: () => lineAt(start) });
  }
  return records;
}
