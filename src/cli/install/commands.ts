import type { CommandTable } from "../command.ts";

export const INSTALL_COMMANDS: CommandTable = {};
