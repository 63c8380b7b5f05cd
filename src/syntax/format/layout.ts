import { fail } from "../../diagnostics/diagnostic.ts";
import { LIMITS } from "../../diagnostics/limits.ts";
import { columnsOf } from "../../diagnostics/position.ts";
import type { SourceFile } from "../../diagnostics/source.ts";
import { bracketChange, type Token } from "../native/token.ts";
import { spaceBetween } from "./spacing.ts";

/** Indexes of tokens. A heredoc's own lines belong to the line that opens it. */
interface Line {
  readonly first: number;
  /** The line's "newline" or "end" token. */
  readonly end: number;
  /** The "=" to align with those of the lines around, if the value is whole on this line. */
  readonly equals: number | undefined;
  /** The comment that follows the code, to align likewise. */
  readonly comment: number | undefined;
  /** Brackets opened, less brackets closed. */
  readonly opened: number;
}

/** Sets the blanks before every token. Nothing else changes: no line is joined, split or removed. */
export function layOut({ name, text }: SourceFile, tokens: readonly Token[]): string {
  const lines = splitLines(tokens);
  const spaces = new Uint32Array(tokens.length);
  indent(lines, spaces);
  for (const { first, end } of lines) {
    for (let index = first + 1; index < end; index++) {
      const before = index - 1 > first ? tokens[index - 2] : undefined;
      if (spaceBetween(text, before, tokens[index - 1]!, tokens[index]!)) spaces[index] = 1;
    }
  }

  const isPlain = !/[^\0-\f\x0e-\x7f]/.test(text);
  const widthBefore = ({ first }: Line, cell: number) => {
    let width = 0;
    for (let index = first; index < cell; index++) {
      const { start, end } = tokens[index]!;
      width += spaces[index]! + (isPlain ? end - start : columnsOf(text.slice(start, end)));
    }
    return width;
  };
  align(lines, (line) => line.equals, widthBefore, spaces);
  align(lines, (line) => line.comment, widthBefore, spaces);

  if (spaces.reduce((sum, count) => sum + count, 0) > LIMITS.fileBytes) {
    fail("File too large", `Aligning ${name} would take it over the limit on size. Set its longest lines apart.`);
  }

  // The peers keep the blanks that end a file.
  spaces[tokens.length - 1] = text.length - (tokens.at(-2)?.end ?? 0);
  return respace(text, tokens, spaces);
}

function splitLines(tokens: readonly Token[]): Line[] {
  const lines: Line[] = [];
  let first = 0;
  for (let index = 0; index < tokens.length; index++) {
    const { kind } = tokens[index]!;
    if (kind !== "newline" && kind !== "end") continue;
    lines.push(lineOf(tokens, first, index));
    first = index + 1;
  }
  return lines;
}

function lineOf(tokens: readonly Token[], first: number, end: number): Line {
  const last = end - 1 > first ? tokens[end - 1]!.kind : undefined;
  const hasComment = last === "line-comment" || (last === "block-comment" && tokens[end]!.kind === "end");
  let equals = first + 1;
  while (equals < end && tokens[equals]!.kind !== "=") equals++;
  const aligns = equals < end && bracketsOpened(tokens, equals, end) === 0;
  // For indenting, the peers overlook what a heredoc opens: a sequence in it that goes on over several lines.
  const lead = aligns ? equals : end;
  let counted = first;
  while (counted < lead && tokens[counted]!.kind !== "open-heredoc") counted++;
  return {
    first,
    end,
    equals: aligns ? equals : undefined,
    comment: hasComment ? end - 1 : undefined,
    opened: bracketsOpened(tokens, first, counted),
  };
}

function bracketsOpened(tokens: readonly Token[], first: number, end: number): number {
  let opened = 0;
  for (let index = first; index < end; index++) opened += bracketChange(tokens[index]!.kind);
  return opened;
}

/** A line that opens brackets adds one level, however many it opens; the level ends when all of them are closed. */
function indent(lines: readonly Line[], spaces: Uint32Array): void {
  const openByLevel: number[] = [];
  for (const { first, end, opened } of lines) {
    for (let closed = -opened; closed > 0 && openByLevel.length > 0; closed--) {
      if (--openByLevel[openByLevel.length - 1]! === 0) openByLevel.pop();
    }
    if (first < end) spaces[first] = 2 * openByLevel.length;
    if (opened > 0) openByLevel.push(opened);
  }
}

/** Puts a cell in one column through each run of lines that have it. */
function align(
  lines: readonly Line[],
  cellOf: (line: Line) => number | undefined,
  widthBefore: (line: Line, cell: number) => number,
  spaces: Uint32Array,
): void {
  let run: { cell: number; width: number }[] = [];
  let widest = 0;
  for (let index = 0; index <= lines.length; index++) {
    const line = lines[index];
    const cell = line && cellOf(line);
    if (line && cell !== undefined) {
      const width = widthBefore(line, cell);
      widest = Math.max(widest, width);
      run.push({ cell, width });
    } else if (run.length > 0) {
      for (const { cell, width } of run) spaces[cell] = widest - width + 1;
      run = [];
      widest = 0;
    }
  }
}

/** Copies the text in the longest stretches that are right already, so a tidy file costs no copy. */
function respace(text: string, tokens: readonly Token[], spaces: Uint32Array): string {
  const hasTabs = text.includes("\t");
  let result = "";
  let copied = 0;
  let gapStart = 0;
  for (let index = 0; index < tokens.length; index++) {
    const { start, end } = tokens[index]!;
    const wanted = spaces[index]!;
    if (start - gapStart !== wanted || (hasTabs && text.slice(gapStart, start).includes("\t"))) {
      result += text.slice(copied, gapStart) + " ".repeat(wanted);
      copied = start;
    }
    gapStart = end;
  }
  return result + text.slice(copied);
}
