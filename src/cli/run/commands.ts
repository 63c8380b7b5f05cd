import type { CommandTable } from "../command.ts";

export const RUN_COMMANDS: CommandTable = {
  validate: {
    summary: "Check the code without reading any state",
    load: async () => (await import("./validate.ts")).validate,
  },
  plan: {
    summary: "Show what an apply would change",
    load: async () => (await import("./plan.ts")).plan,
  },
  apply: {
    summary: "Create, change and destroy objects to match the code",
    load: async () => (await import("./apply.ts")).apply,
  },
  destroy: {
    summary: "Destroy everything in the state",
    load: async () => (await import("./apply.ts")).destroy,
  },
  refresh: {
    summary: "Record the real objects in the state",
    load: async () => (await import("./apply.ts")).refresh,
  },
  import: {
    summary: "Bring an existing object into the state",
    load: async () => (await import("./import.ts")).importCommand,
  },
  show: {
    summary: "Show the state or a saved plan",
    load: async () => (await import("./show.ts")).show,
  },
  output: {
    summary: "Print the values of outputs",
    load: async () => (await import("./output.ts")).output,
  },
  console: {
    summary: "Try expressions at a prompt",
    load: async () => (await import("./console.ts")).consoleCommand,
  },
  version: {
    summary: "Show the versions of Terrane and the providers",
    load: async () => (await import("./version.ts")).version,
  },
};
