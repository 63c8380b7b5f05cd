import { localExec } from "./local-exec.ts";
import type { Provision } from "./provision.ts";

/** Rejects with an Error whose message is for the user. It quotes neither the configuration nor the output. */
export async function runProvisioner(provision: Provision): Promise<void> {
  switch (provision.type) {
    case "local-exec":
      return localExec(provision);
    default:
      throw new Error(`There is no ${provision.type} provisioner.`);
  }
}
