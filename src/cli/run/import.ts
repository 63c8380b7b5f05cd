import { importObject } from "../../project/import.ts";
import { printable } from "../../views/text/style.ts";
import { defineCommand, flag, INPUT_FLAG, LOCK_FLAGS, STATE_PATH_FLAGS, VARIABLE_FLAGS } from "../command.ts";

export const importCommand = defineCommand({
  args: ["ADDRESS", "ID"],
  description:
    "Records an object that exists already in the state, under an address whose resource block you have written. " +
    "The provider's documentation says what its ID looks like. No real object changes.\n\n" +
    "An import block does the same as part of a plan, which can be read first.",
  flags: {
    configDir: flag.string("config", "DIR", "Read the code from this folder. The state stays the current folder's."),
    ...VARIABLE_FLAGS,
    parallelism: flag.count("parallelism", undefined),
    ignoreRemoteVersion: flag.bool("ignore-remote-version", undefined),
    ...INPUT_FLAG,
    ...LOCK_FLAGS,
    ...STATE_PATH_FLAGS,
  },
  showsPlan: () => "nothing",

  async run({ flags, args: [address = "", id = ""], project, view, stdout, style }) {
    await importObject(project, { ...flags, address, id });
    view.flush();
    const advice = `${printable(address)} is now in the state. Run "terrane plan" to see how it differs from the code.`;
    stdout.write(`\n${style.bold(style.green("Import successful!"))}\n\n${advice}\n`);
    return 0;
  },
});
