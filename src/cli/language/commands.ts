import type { CommandTable } from "../command.ts";

export const LANGUAGE_COMMANDS: CommandTable = {};
