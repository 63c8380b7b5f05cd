import { flag } from "../command.ts";

export const AUTO_APPROVE_FLAG = { autoApprove: flag.bool("auto-approve", "Do not ask.") };

/** For the peers' hosted backends. Taken so that scripts that pass it keep working. */
export const REMOTE_VERSION_FLAG = { ignoreRemoteVersion: flag.bool("ignore-remote-version", undefined) };

export const DECLINED = "Declined. Nothing was changed.\n";
