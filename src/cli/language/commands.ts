import type { CommandTable } from "../command.ts";

export const LANGUAGE_COMMANDS: CommandTable = {
  fmt: {
    summary: "Rewrite configuration files in the standard style",
    load: async () => (await import("./fmt.ts")).fmt,
  },
};
