import type { CommandTable } from "../command.ts";

export const LANGUAGE_COMMANDS: CommandTable = {
  fmt: {
    summary: "Rewrite configuration files in the standard style",
    load: async () => (await import("./fmt.ts")).fmt,
  },
  vars: {
    summary: "Show each variable's value, and where it came from",
    load: async () => (await import("./vars.ts")).vars,
  },
};
