// Runs a local program and reports its output.
import { type ChildProcess, execFile, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { promisify } from "node:util";
import { reportLines } from "./lines.ts";

interface Options {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
}

/** Gives the exit status, or the signal that ended it, once whatever it started has closed the output too. */
export async function runProgram(
  [program = "", ...args]: readonly string[],
  options: Options,
  output: (line: string) => void,
): Promise<number | string> {
  const pipe = await openPipe().catch(() => undefined);
  const settings: SpawnOptions = { ...options, killSignal: "SIGKILL", windowsVerbatimArguments: program === "cmd" };
  const streams: Readable[] = pipe ? [pipe.reader] : [];
  let child: ChildProcess;
  try {
    options.signal.throwIfAborted();
    child = spawn(program, args, { ...settings, stdio: ["ignore", pipe?.writer ?? "pipe", pipe?.writer ?? "pipe"] });
  } finally {
    if (pipe) closeSync(pipe.writer);
  }
  if (child.stdout && child.stderr) streams.push(child.stdout, child.stderr);

  const flushes = streams.map((stream) => reportLines(stream, output));
  try {
    const drained = streams.map((stream) => finished(stream, { signal: options.signal, writable: false }));
    const [[status, killedBy]] = await Promise.all([once(child, "exit"), ...drained]);
    return status ?? killedBy;
  } finally {
    for (const stream of streams) stream.destroy();
    for (const flush of flushes) flush();
  }
}

/**
 * One real pipe for both outputs, which keeps their order. Node gives a child sockets instead, and on Linux a script
 * cannot reach those as /dev/stderr. Other systems do without: they need none, and may not report a FIFO's end.
 */
async function openPipe(): Promise<{ reader: Readable; writer: number } | undefined> {
  if (process.platform !== "linux") return undefined;
  const folder = mkdtempSync(join(tmpdir(), "terrane-"));
  try {
    const path = join(folder, "output");
    await promisify(execFile)("mkfifo", [path]);
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
