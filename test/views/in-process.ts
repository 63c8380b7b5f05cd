import { PassThrough, Readable } from "node:stream";
import { dispatch } from "../../src/cli/dispatch.ts";
import { Terminal } from "../../src/cli/terminal.ts";
import { project } from "../rig/project.ts";

/** A project whose `run` goes through the whole command line without starting a process. */
export function commandLine(files = {}) {
  const p = project(files);
  async function run(args, { env = {}, input = "", screen = {} } = {}) {
    const written = { stdout: "", stderr: "" };
    const sink = (name) => new PassThrough().on("data", (chunk) => (written[name] += chunk));
    const streams = {
      stdin: Readable.from([Buffer.from(input)]),
      stdout: Object.assign(sink("stdout"), screen),
      stderr: sink("stderr"),
    };
    const stop = new AbortController();
    const terminal = new Terminal(streams, stop);
    const words = Array.isArray(args) ? args : args.split(" ").filter(Boolean);
    const code = await dispatch(words, {
      cwd: p.dir,
      env: { HOME: p.env.HOME, PATH: p.env.PATH, ...env },
      terminal,
      signal: stop.signal,
    });
    await terminal.drain();
    return { code, ...written };
  }
  return Object.assign(p, { run });
}

/** A project that has applied `before`, and now holds `after`. */
export async function edited(before, after, files = {}) {
  const p = commandLine({ ...files, "main.tf": before });
  const { code, stderr } = await p.run("apply -auto-approve");
  if (code !== 0) throw new Error(stderr);
  p.write({ "main.tf": after });
  return p;
}

/** A `terraform_data` block with these lines in it. */
export const data = (name, ...lines) => `resource "terraform_data" "${name}" {\n${lines.join("\n")}\n}\n`;
