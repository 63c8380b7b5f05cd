import type { CommandTable } from "../command.ts";

export const METADATA_COMMANDS: CommandTable = {};
