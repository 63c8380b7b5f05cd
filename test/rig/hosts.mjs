import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";

/** Makes a name resolve to a loopback address, in the hosts file that only the commands under scripts/offline see. */
export function resolveToLoopback(name, address = "127.0.0.1") {
  assert(process.env.PRIVATE_HOSTS, "this test must run under scripts/offline: use `npm run test:interop`");
  appendFileSync(process.env.PRIVATE_HOSTS, `${address} ${name}\n`);
}
