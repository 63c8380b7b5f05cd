import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { goQuote } from "../values/go-quote.ts";
import { argumentsOf, type Provision, reportLines } from "./provision.ts";

const SHELL = process.platform === "win32" ? ["cmd", "/C"] : ["/bin/sh", "-c"];

/** How long output may stay open after the command has ended: what it left running in the background holds it. */
const OUTPUT_GRACE_MS = 200;

export async function localExec({ config, dir, env, signal, output }: Provision): Promise<void> {
  const args = argumentsOf(config);
  const command = args.text("command");
  if (!command) throw new Error('The "command" argument is empty. Give it a command to run.');
  const interpreter = args.list("interpreter")?.filter((word) => word !== undefined) ?? [];
  const words = [...(interpreter.length > 0 ? interpreter : SHELL), command];
  const cwd = resolve(dir, args.text("working_dir") ?? "");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error('The "working_dir" argument names no folder. Create it first, or correct the path.');
  }

  signal.throwIfAborted();
  output(
    args.flag("quiet")
      ? "local-exec: Executing: Suppressed by quiet=true"
      : `Executing: [${words.map(goQuote).join(" ")}]`,
  );
  const ending = await run(words, { cwd, env: { ...env, ...args.map("environment") }, signal }, output).catch(
    (caught: NodeJS.ErrnoException) => {
      throw new Error(signal.aborted ? "The command was interrupted." : whyNotStarted(caught));
    },
  );
  if (ending !== 0)
    throw new Error(`The command ${typeof ending === "number" ? "exited with status" : "was ended by"} ${ending}.`);
}

/** Gives the exit status, or the name of the signal that ended the program. */
async function run(
  [program = "", ...args]: readonly string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; signal: AbortSignal },
  output: (line: string) => void,
): Promise<number | string> {
  const child = spawn(program, args, {
    ...options,
    stdio: ["ignore", "pipe", "pipe"],
    killSignal: "SIGKILL",
    windowsVerbatimArguments: program === "cmd",
  });
  const streams = [child.stdout, child.stderr];
  const flushes = streams.map((stream) => reportLines(stream, output));
  const closed = new Promise((done) => child.once("close", done));
  let timer: NodeJS.Timeout | undefined;
  try {
    const [status, killedBy] = await once(child, "exit");
    // The immediate lets a busy event loop read what is already in the pipes.
    await Promise.race([
      closed,
      new Promise((done) => (timer = setTimeout(() => setImmediate(done), OUTPUT_GRACE_MS))),
    ]);
    return status ?? killedBy;
  } finally {
    clearTimeout(timer);
    for (const stream of streams) stream.destroy();
    for (const flush of flushes) flush();
  }
}

function whyNotStarted({ code }: NodeJS.ErrnoException): string {
  if (code === "ENOENT") return "The interpreter was not found. Install it, or give its full path.";
  if (code === "EACCES") return "The interpreter may not be run by this user. Check its permissions.";
  if (code === "E2BIG") return "The command or its environment is too long for the system. Put it in a script file.";
  return `The command could not be started (${code}).`;
}
