import type { CommandTable } from "../command.ts";

export const RUN_COMMANDS: CommandTable = {
  output: {
    summary: "Print the values of outputs",
    load: async () => (await import("./output.ts")).output,
  },
  version: {
    summary: "Show the versions of Terrane and the providers",
    load: async () => (await import("./version.ts")).version,
  },
};
