import type { CommandTable } from "../command.ts";

export const INSTALL_COMMANDS: CommandTable = {
  init: {
    summary: "Install modules and providers, and set up the backend",
    load: async () => (await import("./init.ts")).init,
  },
  get: {
    summary: "Install or update modules only",
    load: async () => (await import("./modules.ts")).get,
  },
  modules: {
    summary: "List the modules that the configuration calls",
    load: async () => (await import("./modules.ts")).modules,
  },
  providers: {
    summary: "Show which providers are needed, and by what",
    load: async () => (await import("./providers.ts")).providers,
    commands: {
      lock: {
        summary: "Add checksums for other platforms to the lock file",
        load: async () => (await import("./providers.ts")).lock,
      },
      mirror: {
        summary: "Save the providers that are needed in a folder",
        load: async () => (await import("./providers.ts")).mirror,
      },
      schema: {
        summary: "Print the providers' schemas as JSON",
        load: async () => (await import("./providers.ts")).schema,
      },
    },
  },
  login: {
    summary: "Get and store a token for a registry",
    load: async () => (await import("./login.ts")).login,
  },
  logout: {
    summary: "Forget the stored token of a registry",
    load: async () => (await import("./login.ts")).logout,
  },
};
