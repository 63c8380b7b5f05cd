import { realpathSync, statSync } from "node:fs";
import path from "node:path";
import { diagnosticsOf, fail } from "../diagnostics/diagnostic.ts";
import type { Project } from "../project/project.ts";
import { createStyle, type Style } from "../views/text/style.ts";
import type { View, ViewOptions } from "../views/view.ts";
import type { Command, ViewKind } from "./command.ts";
import { type FoundCommand, findCommand } from "./commands.ts";
import { environmentArgs } from "./environment-args.ts";
import { flag, parseFlags, parseSwitch } from "./flags.ts";
import type { Terminal } from "./terminal.ts";

export interface Surroundings {
  readonly cwd: string;
  readonly env: Project["env"];
  readonly terminal: Terminal;
  readonly signal: AbortSignal;
}

const COMMON_FLAGS = {
  noColor: flag.bool("no-color", "Write no colours."),
  compactWarnings: flag.bool("compact-warnings", "Show only the summaries of warnings, unless there are errors too."),
  consolidateWarnings: flag.bool("consolidate-warnings", "Show every one of a run of similar warnings.", true),
  consolidateErrors: flag.bool("consolidate-errors", "Show only the first of a run of similar errors."),
  concise: flag.bool("concise", "Leave out the lines of progress."),
};

// As with the peers, these count wherever they stand, even after the arguments.
const COMMON = /^--?(no-color|compact-warnings|consolidate-warnings|consolidate-errors|concise)(=|$)/;
const HELP = /^--?h(elp)?$/;
const VERSION = /^(-v|--?version)$/;
const CHDIR = /^--?chdir(=|$)/;

/** Runs a command line, and gives its exit code. */
export async function dispatch(words: readonly string[], surroundings: Surroundings): Promise<number> {
  try {
    return await runLine(words, surroundings);
  } catch (caught) {
    const style = styleOf(surroundings, words.includes("-no-color"));
    return showFailure(await openView("data", surroundings, { style }), caught);
  }
}

async function runLine(words: readonly string[], surroundings: Surroundings): Promise<number> {
  const { cwd, env, terminal } = surroundings;
  const commandAt = words.findIndex((word) => !word.startsWith("-"));
  const leading = commandAt < 0 ? words : words.slice(0, commandAt);
  const chdir = leading.findLast((word) => CHDIR.test(word));
  const dir = chdir === undefined ? cwd : folderOf(chdir, cwd);
  const early = leading.filter((word) => !CHDIR.test(word) && !VERSION.test(word));
  const found = findCommand(leading.some((word) => VERSION.test(word)) ? ["version"] : words.slice(leading.length));
  const command = await found.entry.load?.();

  const rest = [...early, ...found.rest];
  const wantsHelp = beforeDashes(rest).some((word) => HELP.test(word));
  if (wantsHelp || command === undefined) {
    const { helpText } = await import("./help.ts");
    (wantsHelp ? terminal.stdout : terminal.stderr).write(helpText(found, command, COMMON_FLAGS));
    return wantsHelp ? 0 : found.names.length === 0 ? 127 : 1;
  }
  return runCommand(command, { ...found, rest: [...environmentArgs(env, found.names), ...rest] }, dir, surroundings);
}

async function runCommand(command: Command, found: FoundCommand, dir: string, surroundings: Surroundings) {
  const { cwd, env, terminal, signal } = surroundings;
  const name = found.names.join(" ");
  const common = beforeDashes(found.rest).filter((word) => COMMON.test(word));
  const own = found.rest.filter((word) => !common.includes(word));
  const { values: look } = parseFlags(COMMON_FLAGS, common, name);
  const { values: flags, args } = parseFlags(command.flags, own, name);

  const kind = command.view?.(flags) ?? "text";
  const style = styleOf(surroundings, look.noColor);
  const view = await openView(kind, surroundings, { ...look, style, showSensitive: flags.showSensitive === true });
  const mayAsk = kind !== "json" && flags.input !== false && parseSwitch(env.TF_INPUT ?? "") !== false;
  const project: Project = {
    dir,
    startDir: cwd,
    env,
    signal,
    emit: (event) => view.show(event),
    ask: !mayAsk
      ? undefined
      : (question) => {
          view.flush();
          return terminal.ask(question, kind === "data" ? terminal.stderr : terminal.stdout, style);
        },
  };

  try {
    checkArgs(command.args ?? [], args, name);
    const { stdout } = terminal;
    const readStdin = () => terminal.readAll();
    return await command.run({ flags, args, project, view, stdout, style, terminal, readStdin });
  } catch (caught) {
    const interrupted = signal.aborted && caught instanceof Error && caught.name === "AbortError";
    return interrupted ? 1 : showFailure(view, caught);
  } finally {
    view.flush();
  }
}

function showFailure(view: View, caught: unknown): number {
  for (const diagnostic of diagnosticsOf(caught)) view.show({ type: "diagnostic", diagnostic });
  view.flush();
  return 1;
}

async function openView(kind: ViewKind, { terminal }: Surroundings, options: ViewOptions): Promise<View> {
  const { stdout, stderr } = terminal;
  if (kind === "json") return (await import("../views/json/stream.ts")).jsonView(stdout, options);
  if (kind === "data") return (await import("../views/text/messages.ts")).messageView(stderr, stderr, options);
  return (await import("../views/text/view.ts")).textView(stdout, stderr, options);
}

function styleOf({ env, terminal }: Surroundings, noColor: boolean): Style {
  const { isTTY, columns } = terminal.streams.stdout;
  const color = !noColor && !env.NO_COLOR && (env.FORCE_COLOR ? env.FORCE_COLOR !== "0" : isTTY && env.TERM !== "dumb");
  return createStyle({ color: color === true, columns: columns || undefined });
}

function beforeDashes(words: readonly string[]): readonly string[] {
  return words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
}

function folderOf(chdir: string, cwd: string): string {
  const given = chdir.replace(CHDIR, "");
  if (given === "") fail("Missing value for -chdir", "Write it as -chdir=DIR, with the equals sign.");
  const dir = path.resolve(cwd, given);
  try {
    if (statSync(dir).isDirectory()) return realpathSync(dir);
  } catch {
    // Missing or out of reach: the message below covers both.
  }
  return fail("Invalid value for -chdir", `"${given}" is not a folder that can be opened. Check the path.`);
}

function checkArgs(declared: readonly string[], args: readonly string[], command: string): void {
  const required = declared.filter((arg) => !arg.startsWith("["));
  const most = declared.some((arg) => arg.includes("...")) ? Infinity : declared.length;
  const usage = `Usage: ${["terrane", command, "[FLAGS]", ...declared].join(" ")}`;
  if (args.length < required.length) fail(`Missing argument ${required[args.length]}`, usage);
  if (args.length <= most) return;
  const misplaced = args.some((arg) => arg.startsWith("-")) ? "Flags go before the arguments. " : "";
  const folder = most === 0 ? "To work in another folder, put -chdir=DIR before the command. " : "";
  fail("Too many arguments", `${misplaced || folder}${usage}`);
}
