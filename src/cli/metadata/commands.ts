import type { CommandTable } from "../command.ts";

export const METADATA_COMMANDS: CommandTable = {
  metadata: {
    summary: "Describe the language, for editors and other tools",
    commands: {
      functions: {
        summary: "Print the signatures of the built-in functions as JSON",
        load: async () => (await import("./functions.ts")).functions,
      },
    },
  },
};
