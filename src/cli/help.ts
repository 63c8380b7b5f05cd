import { wrap } from "../views/text/style.ts";
import type { Command, CommandTable } from "./command.ts";
import type { FoundCommand } from "./commands.ts";
import type { Flags } from "./flags.ts";

const COLUMNS = 80;
const MAIN_COMMANDS = ["init", "validate", "plan", "apply", "destroy"];

type Row = readonly [term: string, meaning: string];

/** The -help of the program, of a group of commands, or of one command. */
export function helpText({ names, entry }: FoundCommand, command: Command | undefined, common: Flags): string {
  const usage = command ? ["[FLAGS]", ...(command.args ?? [])] : ["COMMAND", "[FLAGS]", "[ARGUMENTS]"];
  const commands = commandRows(entry.commands ?? {});
  const sections = [
    `Usage: ${["terrane [-chdir=DIR]", ...names, ...usage].join(" ")}`,
    wrap(command?.description ?? `${entry.summary}.`, COLUMNS),
    ...(names.length === 0 ? programSections(commands) : [section("Commands", commands)]),
    command && section("Flags", flagRows(command.flags)),
    command && section("Flags of every command", flagRows(common)),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function programSections(commands: readonly Row[]): string[] {
  const main = MAIN_COMMANDS.flatMap((name) => commands.filter(([term]) => term === name));
  const others = commands.filter((row) => !main.includes(row));
  return [
    section("Main commands", main),
    section("Other commands", others),
    section("Flags before the command", [
      ["-chdir=DIR", "Work in this folder."],
      ["-help", "Show this, or a command's own help."],
      ["-version", 'As "terrane version", in the form that wrappers read.'],
    ]),
  ];
}

function commandRows(table: CommandTable): Row[] {
  const names = Object.keys(table).filter((name) => !table[name]!.hidden);
  return names.sort().map((name) => [name, table[name]!.summary]);
}

function flagRows(flags: Flags): Row[] {
  return Object.values(flags).flatMap(({ initial, spellings }) =>
    spellings.flatMap(({ name, placeholder, help }): Row[] => {
      const value = placeholder ?? (initial === true ? "false" : undefined);
      return help === undefined ? [] : [[value === undefined ? `-${name}` : `-${name}=${value}`, help]];
    }),
  );
}

function section(title: string, rows: readonly Row[]): string {
  if (rows.length === 0) return "";
  const width = Math.max(...rows.map(([term]) => term.length)) + 4;
  const lines = rows.map(
    ([term, meaning]) =>
      `  ${term}`.padEnd(width) + wrap(meaning, COLUMNS - width).replaceAll("\n", `\n${" ".repeat(width)}`),
  );
  return `${title}:\n${lines.join("\n")}`;
}
