import { listen } from "../rig/listen.mjs";

/** A server for the http backend. Gives { state, lock }, which it keeps up to date, and the `block` that uses it. */
export async function startHttpStore() {
  const store = { state: undefined, lock: undefined };
  const { url } = await listen(({ method, body }) => {
    if (method === "GET") return { status: store.state ? 200 : 404, body: store.state };
    if (method === "LOCK" && store.lock) return { status: 423, body: store.lock };
    if (method === "POST") store.state = String(body);
    else store.lock = method === "LOCK" ? String(body) : undefined;
    return { status: 200 };
  });
  const settings = ["address", "lock_address", "unlock_address"].map((name) => `${name} = "${url}"\n`).join("");
  return Object.assign(store, { block: `terraform {\n backend "http" {\n${settings} }\n}\n` });
}
