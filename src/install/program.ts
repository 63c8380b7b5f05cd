import { spawn } from "node:child_process";
import type { Environment } from "./settings/locations.ts";

export interface ProgramOptions {
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly cwd?: string;
  readonly input?: string | undefined;
}

/** Runs one of the user's programs, without a shell. `failure` is what it said if it failed, or why it did not start. */
export function runProgram(
  executable: string,
  args: readonly string[],
  { input, ...options }: ProgramOptions,
): Promise<{ stdout: string; failure: string | undefined }> {
  return new Promise((resolve, reject) => {
    const child = spawn(executable, args, { ...options, windowsHide: true });
    let [stdout, stderr] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
    child.stdin.on("error", () => {}).end(input);
    child.on("error", ({ message }) => (stderr = `${message}. Is it installed, and on the PATH?`));
    child.on("close", (code) => {
      if (options.signal.aborted) reject(options.signal.reason);
      else resolve({ stdout, failure: code === 0 ? undefined : stderr.trim() || `It exited with status ${code}.` });
    });
  });
}
