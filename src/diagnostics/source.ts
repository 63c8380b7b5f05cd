/** A decoded file. `name` is how messages show it: relative to the project's folder, or like "<value for var.x>". */
export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

/** A span of a file, as offsets into its `text`; `end` is exclusive. */
export interface Range {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

export function spanning(first: Range, last: Range): Range {
  return { file: first.file, start: first.start, end: last.end };
}
