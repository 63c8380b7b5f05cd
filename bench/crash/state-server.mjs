import { listen } from "../../test/rig/listen.mjs";
import { answerStateRequest } from "../../test/rig/servers/http-state.mjs";

/** An "http" backend, and in `config` the block that points at it. While `refusing`, state writes get 403. */
export async function startStateServer() {
  const server = { state: null, lock: null, refusing: false, writes: 0 };
  const { url, close } = await listen((request) => {
    if (request.method === "POST") {
      if (server.refusing) return { status: 403 };
      server.writes++;
    }
    return answerStateRequest(server, request);
  });
  const settings = ["address", "lock_address", "unlock_address"].map((name) => `${name} = "${url}/state"\n`).join("");
  return Object.assign(server, { close, config: `terraform {\nbackend "http" {\n${settings}}\n}\n` });
}
