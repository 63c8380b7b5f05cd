import type { CommandTable } from "../command.ts";

const inspect = () => import("./inspect.ts");
const edit = () => import("./edit.ts");
const history = () => import("./history.ts");
const secrets = () => import("./secrets.ts");
const workspace = () => import("./workspace.ts");

const list = { summary: "List the resource instances", load: async () => (await inspect()).list };
const mv = { summary: "Give something another address", load: async () => (await edit()).move };
const rm = { summary: "Forget something, and leave the real objects", load: async () => (await edit()).remove };

const STATE: CommandTable = {
  list,
  show: { summary: "Show one instance", load: async () => (await inspect()).show },
  identities: { summary: "Print the instances' identities", load: async () => (await inspect()).identities },
  mv,
  rm,
  "replace-provider": { summary: "Change the provider of resources", load: async () => (await edit()).changeProvider },
  pull: { summary: "Print the whole state", load: async () => (await inspect()).pull },
  push: { summary: "Replace the state with a file", load: async () => (await edit()).push },
  history: { summary: "List the stored versions", load: async () => (await history()).history },
  diff: { summary: "Show what changed between versions", load: async () => (await history()).diff },
  restore: { summary: "Bring back an earlier version", load: async () => (await history()).restore },
  replay: { summary: "Bring in a journal that was set aside", load: async () => (await history()).replay },
  secrets: { summary: "List the secrets that are stored in the clear", load: async () => (await secrets()).secrets },
  encrypt: { summary: "Encrypt the state and its local copies", load: async () => (await secrets()).encrypt },
  ls: { ...list, hidden: true },
  move: { ...mv, hidden: true },
  remove: { ...rm, hidden: true },
};

const WORKSPACE: CommandTable = {
  list: { summary: "List the workspaces", load: async () => (await workspace()).list },
  show: { summary: "Print the selected workspace", load: async () => (await workspace()).show },
  new: { summary: "Create a workspace and select it", load: async () => (await workspace()).create },
  select: { summary: "Select a workspace", load: async () => (await workspace()).select },
  delete: { summary: "Delete a workspace", load: async () => (await workspace()).remove },
};

export const STATE_COMMANDS: CommandTable = {
  state: { summary: "Inspect, edit, restore and encrypt the state", commands: STATE },
  workspace: { summary: "Keep several states for one configuration", commands: WORKSPACE },
  env: { summary: "The old name of workspace", commands: WORKSPACE, hidden: true },
  taint: { summary: "Mark an instance to be replaced", load: async () => (await edit()).taint },
  untaint: { summary: "Take that mark away", load: async () => (await edit()).untaint },
  "force-unlock": {
    summary: "Remove the lock that a dead run left",
    load: async () => (await import("./force-unlock.ts")).unlock,
  },
};
