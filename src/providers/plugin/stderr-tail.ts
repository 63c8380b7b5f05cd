import { stripVTControlCharacters } from "node:util";

const KEPT_BYTES = 256 * 1024;
const SHOWN_LINES = 30;
const SHOWN_COLUMNS = 500;

/** Routine logging, as JSON or as text. It can quote requests and so secrets, and it never explains a crash. */
const ROUTINE = /"@level":"(trace|debug|info)"|^[\d\s/:.TZ+-]*\[(TRACE|DEBUG|INFO)\]/;
const GO_CRASH = /^(panic|fatal error): /;

/** The last of what a plugin wrote. Nothing is decoded unless something goes wrong. */
export class StderrTail {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    while (this.#bytes - this.#chunks[0]!.length > KEPT_BYTES) this.#bytes -= this.#chunks.shift()!.length;
  }

  /** A paragraph to end a message with, or nothing. A Go crash is shown from its start, where the cause is. */
  paragraph(): string {
    const all = Buffer.concat(this.#chunks).toString().split(/\r?\n/);
    // The first line is only part of one once chunks were dropped, and could not be told from routine logging.
    const whole = this.#bytes > KEPT_BYTES ? all.slice(1) : all;
    const lines = whole.filter((line) => line.trim() !== "" && !ROUTINE.test(line));
    const crash = lines.findIndex((line) => GO_CRASH.test(line));
    const shown = crash < 0 ? lines.slice(-SHOWN_LINES) : lines.slice(crash, crash + SHOWN_LINES);
    return shown.length === 0 ? "" : `\n\nThe end of its error output:\n${shown.map(quoted).join("\n")}`;
  }
}

function quoted(line: string): string {
  return `  ${stripVTControlCharacters(line.slice(0, SHOWN_COLUMNS)).replace(/\p{Cc}/gu, " ")}`;
}
