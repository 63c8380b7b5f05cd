import type { CommandTable } from "../command.ts";

export const CONTROLLER_COMMANDS: CommandTable = {
  controller: {
    summary: "Manage resources as Kubernetes objects",
    commands: {
      crds: {
        summary: "Print the CustomResourceDefinitions of resource types",
        load: async () => (await import("./print.ts")).crds,
      },
      manifests: {
        summary: "Print the service account, roles and Deployment",
        load: async () => (await import("./print.ts")).manifests,
      },
      run: {
        summary: "Reconcile the objects in a cluster",
        load: async () => (await import("./run.ts")).run,
      },
    },
  },
};
