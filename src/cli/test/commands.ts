import type { CommandTable } from "../command.ts";

export const TEST_COMMANDS: CommandTable = {
  test: {
    summary: "Run a module's tests",
    load: async () => (await import("./test.ts")).test,
  },
};
