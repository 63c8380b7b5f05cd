// The files that a provider may have read or written for an answer: those that some argument names. The answer holds
// only while they are as it left them, and a change to one of them is a reason to plan again.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasErrors } from "../../diagnostics/diagnostic.ts";
import { noteFile, noteSearch } from "../../disk/inputs.ts";
import { stampOf, statOf } from "../../disk/reading.ts";
import type { Reply } from "../../providers/provider.ts";
import { openTexts } from "../../values/redactor.ts";
import type { Value } from "../../values/value.ts";

const LONGEST_PATH = 1024;
/** The plan may go on to read what was written. A file younger than a tick of the clock would be planned for twice. */
const SETTLE_MS = 15;

export interface Answer {
  readonly reply: Reply;
  /** Their versions, by their absolute paths. */
  readonly files: ReadonlyMap<string, string>;
}

/** A file that has changed during a call. */
interface WrittenFile {
  /** That has happened twice in a row, so it is the provider's doing. */
  isCertain: boolean;
  content?: { readonly stamp: string; readonly digest: string };
}

export class NamedFiles {
  readonly #written = new Map<string, WrittenFile>();
  /** Those of them that the plan under way rests on. */
  readonly #writtenInUse = new Set<string>();

  constructor(private readonly dir: string) {}

  /**
   * A file that changes during the call was written by the provider, as `archive_file` writes its output, or was saved
   * just then. Asking again gives the right answer in either case, and tells which it was.
   */
  async askAbout(config: Value | undefined, ask: () => Promise<Reply>): Promise<Answer> {
    const paths = (config ? openTexts(config) : [])
      .filter((text) => text.length <= LONGEST_PATH)
      .map((text) => path.resolve(this.dir, text));
    let stamps = stampsOf(paths);
    for (let isSecond = false; ; isSecond = true) {
      const [before, reply] = [stamps, await ask()];
      stamps = stampsOf(paths);
      const changed = [...stamps.keys()].filter((file) => stamps.get(file) !== before.get(file));
      const unexpected = changed.filter((file) => !this.#written.get(file)?.isCertain);
      for (const file of unexpected) this.#written.set(file, { isCertain: isSecond });
      // Most arguments name no file. A missing one counts only for an error, which it may explain.
      const named = [...stamps].filter(([, stamp]) => stamp !== "" || hasErrors(reply.diagnostics));
      const files = new Map(named.map(([file, stamp]) => [file, this.#versionOf(file, stamp)]));
      if (changed.length > 0) await sleep(SETTLE_MS);
      if (isSecond || unexpected.length === 0) return { reply, files };
    }
  }

  isCurrent({ files }: Answer): boolean {
    return [...files].every(([file, version]) => this.#versionOf(file) === version);
  }

  watch({ files }: Answer): void {
    for (const file of files.keys()) {
      if (this.#written.has(file)) this.#writtenInUse.add(file);
      else noteFile(file);
    }
  }

  /** What providers write is watched only from now on, so that a plan does not set off the next. */
  endPlan(): void {
    for (const file of this.#writtenInUse) {
      const version = this.#versionOf(file);
      noteSearch(`a provider's ${file}`, () => (this.#versionOf(file) === version ? [] : [file]));
    }
    this.#writtenInUse.clear();
  }

  /** A written file goes by its content. Otherwise two watches would each undo the other's writing, for ever. */
  #versionOf(file: string, stamp = stampOf(file)): string {
    const written = this.#written.get(file);
    if (!written) return stamp;
    if (written.content?.stamp !== stamp) written.content = { stamp, digest: digestOf(file) ?? stamp };
    return written.content.digest;
  }
}

/** Of files, and of what is missing. A folder changes with every file that an editor keeps there. */
function stampsOf(paths: readonly string[]): Map<string, string> {
  const found = paths.map((file) => ({ file, stats: statOf(file) })).filter(({ stats }) => !stats || stats.isFile());
  return new Map(found.map(({ file, stats }) => [file, stats ? stampOf(file, stats) : ""]));
}

/** Undefined if it is gone, or cannot be read. */
function digestOf(file: string): string | undefined {
  try {
    return statOf(file)?.isFile() ? hash("sha256", readFileSync(file)) : undefined;
  } catch {
    return undefined;
  }
}
