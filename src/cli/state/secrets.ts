import { encryptState } from "../../project/state/commands/encrypt.ts";
import { stateSecrets } from "../../project/state/commands/secrets.ts";
import { renderTable } from "../../views/state/table.ts";
import { plural } from "../../views/text/style.ts";
import { defineCommand, flag, LOCK_FLAGS, STATE_FLAG, VARIABLE_FLAGS } from "../command.ts";
import { AUTO_APPROVE_FLAG, DECLINED } from "./flags.ts";

export const secrets = defineCommand({
  description:
    "Lists where the state holds a sensitive value in the clear, never the value, and names the write-only " +
    "argument that would keep it out, where there is one.",
  flags: { json: flag.bool("json", "Write a JSON array."), ...STATE_FLAG, ...VARIABLE_FLAGS },
  view: () => "data",
  async run({ flags, project, stdout, style }) {
    const found = await stateSecrets(project, flags);
    if (flags.json) {
      const json = found.map(({ address, path, writeOnly }) => ({ address, path, write_only: writeOnly }));
      stdout.write(`${JSON.stringify(json, undefined, 2)}\n`);
    } else if (found.length === 0) stdout.write("The state holds no sensitive value in the clear.\n");
    else {
      const rows = found.map(({ address, path, writeOnly }) => [address, path, writeOnly ?? "-"]);
      stdout.write(renderTable(["ADDRESS", "PATH", "WRITE-ONLY ARGUMENT"], rows, style));
    }
    return 0;
  },
});

export const encrypt = defineCommand({
  description:
    "Encrypts the selected workspace's state with the configured method, together with its backups, history and " +
    "journals on this machine, and says which clear versions remain in the backend.\n\n" +
    "After a change of key, with the old one as a fallback, it moves them all to the new key.",
  flags: { ...AUTO_APPROVE_FLAG, ...LOCK_FLAGS, ...STATE_FLAG, ...VARIABLE_FLAGS },
  async run({ flags, project, stdout }) {
    const copies = await encryptState(project, flags);
    stdout.write(copies ? `The state is encrypted. Rewrote ${plural(copies.length, "other file")}.\n` : DECLINED);
    return copies ? 0 : 1;
  },
});
