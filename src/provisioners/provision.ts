// What every provisioner is given, and how it reads its arguments and reports output.
import type { Readable } from "node:stream";
import { isMapping, isSequence } from "../values/construct.ts";
import { formatNumber } from "../values/number.ts";
import type { Value } from "../values/value.ts";

export interface Provision {
  readonly type: string;
  /** Known and unmarked, and decoded by the provisioner's schema. */
  readonly config: Value;
  readonly connection: Value | undefined;
  /** The absolute folder that relative paths start from. */
  readonly dir: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
  output(line: string): void;
}

/** A block's arguments as plain values. One that is null is undefined. */
export function argumentsOf(block: Value) {
  const get = (name: string) => (isMapping(block) ? block.entries.get(name) : undefined);
  return {
    text: (name: string) => plain(get(name)),
    flag(name: string): boolean | undefined {
      const value = get(name);
      return value?.kind === "bool" ? value.value : undefined;
    },
    list(name: string): (string | undefined)[] | undefined {
      const value = get(name);
      return value && isSequence(value) ? value.items.map(plain) : undefined;
    },
    /** Without the entries that are null. */
    map(name: string): Record<string, string> {
      const value = get(name);
      const entries = value && isMapping(value) ? [...value.entries] : [];
      return Object.fromEntries(entries.flatMap(([key, item]) => (item.kind === "string" ? [[key, item.value]] : [])));
    },
  };
}

function plain(value: Value | undefined): string | undefined {
  if (value?.kind === "number") return formatNumber(value.value);
  return value?.kind === "string" ? value.value : undefined;
}

/** Output without line breaks is reported in pieces of about this length, so that it does not pile up. */
const LONGEST_LINE = 1024 * 1024;

/** Reports each line of the stream. The function returned reports what is left of an unfinished one. */
export function reportLines(stream: Readable, output: (line: string) => void): () => void {
  let unfinished = "";
  const report = (line: string) => output(line.replace(/\r$/, ""));
  const flush = () => {
    if (unfinished !== "") report(unfinished);
    unfinished = "";
  };
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) report(line);
    if (unfinished.length > LONGEST_LINE) flush();
  });
  return flush;
}

/** For the `catch` of reading the local file that an argument names. */
export function unreadable(argument: string): (caught: NodeJS.ErrnoException) => never {
  return ({ code }) => {
    const problem = code === "ENOENT" ? "does not exist" : `cannot be read (${code})`;
    throw new Error(`The "${argument}" argument leads to a file that ${problem}. Paths start at the working folder.`);
  };
}
