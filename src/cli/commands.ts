import { fail } from "../diagnostics/diagnostic.ts";
import { didYouMean } from "../diagnostics/suggest.ts";
import type { CommandEntry } from "./command.ts";
import { CONTROLLER_COMMANDS } from "./controller/commands.ts";
import { INSPECT_COMMANDS } from "./inspect/commands.ts";
import { INSTALL_COMMANDS } from "./install/commands.ts";
import { LANGUAGE_COMMANDS } from "./language/commands.ts";
import { METADATA_COMMANDS } from "./metadata/commands.ts";
import { RUN_COMMANDS } from "./run/commands.ts";
import { SERVICE_COMMANDS } from "./service/commands.ts";
import { STATE_COMMANDS } from "./state/commands.ts";
import { TEST_COMMANDS } from "./test/commands.ts";

/** The program itself, as the group that holds every command. */
export const PROGRAM: CommandEntry = {
  summary: "Plan and apply Terraform and OpenTofu configurations",
  commands: {
    ...INSTALL_COMMANDS,
    ...RUN_COMMANDS,
    ...LANGUAGE_COMMANDS,
    ...METADATA_COMMANDS,
    ...STATE_COMMANDS,
    ...TEST_COMMANDS,
    ...SERVICE_COMMANDS,
    ...INSPECT_COMMANDS,
    ...CONTROLLER_COMMANDS,
    completion: {
      summary: "Print a script that completes commands in bash, zsh or fish",
      load: async () => (await import("./completion.ts")).completionCommand(PROGRAM),
    },
  },
};

export interface FoundCommand {
  /** Such as ["state", "mv"]; empty for the program itself. */
  readonly names: readonly string[];
  readonly entry: CommandEntry;
  readonly rest: readonly string[];
}

/** Follows the leading words as far as they name commands. */
export function findCommand(words: readonly string[]): FoundCommand {
  let entry = PROGRAM;
  const names: string[] = [];
  for (const word of words) {
    if (entry.commands === undefined || word.startsWith("-")) break;
    if (Object.hasOwn(entry.commands, word)) entry = entry.commands[word]!;
    else if (entry.load) break;
    else refuseCommand(names, word, Object.keys(entry.commands));
    names.push(word);
  }
  return { names, entry, rest: words.slice(names.length) };
}

function refuseCommand(group: readonly string[], word: string, known: readonly string[]): never {
  if (group.length === 0 && ["query", "stacks"].includes(word)) {
    fail(`"${word}" is not supported`, `Terrane does not have this part of Terraform. Run "terraform ${word}" for it.`);
  }
  const program = ["terrane", ...group].join(" ");
  return fail(
    `Unknown command "${[...group, word].join(" ")}"`,
    `"${program}" has no such command.${didYouMean(word, known)} Run "${program} -help" to list the commands.`,
  );
}
