import type { CommandTable } from "../command.ts";

export const RUN_COMMANDS: CommandTable = {};
