import type { CommandTable } from "../command.ts";

export const INSPECT_COMMANDS: CommandTable = {
  drift: {
    summary: "List what has changed outside the code, and settle it",
    load: async () => (await import("./drift.ts")).drift,
  },
  graph: {
    summary: "Draw which resources depend on which",
    load: async () => (await import("./graph.ts")).graph,
  },
  inventory: {
    summary: "List the machines in the state for Ansible",
    load: async () => (await import("./inventory.ts")).inventory,
  },
};
