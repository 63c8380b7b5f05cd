import type { CommandTable } from "../command.ts";

export const STATE_COMMANDS: CommandTable = {};
