// The server's side of the "http" state backend.
import { createHash } from "node:crypto";

/** Answers a request about one state. `slot` has `state` and `lock`, each the text that was sent, or null. */
export function answerStateRequest(slot, { method, query, headers, body }) {
  const checksum = headers["content-md5"];
  if (checksum && checksum !== createHash("md5").update(body).digest("base64")) return { status: 400 };
  const text = body.toString();
  const isHeldByAnother = (id) => slot.lock !== null && JSON.parse(slot.lock).ID !== id;
  switch (method) {
    case "GET":
      return slot.state === null ? { status: 404 } : { status: 200, body: slot.state };
    case "POST":
      if (isHeldByAnother(query.get("ID"))) return { status: 409, body: slot.lock };
      slot.state = text;
      break;
    case "DELETE":
      slot.state = null;
      break;
    case "LOCK":
      if (slot.lock !== null) return { status: 423, body: slot.lock };
      if (!JSON.parse(text).ID) return { status: 400 };
      slot.lock = text;
      break;
    case "UNLOCK":
      if (text && isHeldByAnother(JSON.parse(text).ID)) return { status: 409, body: slot.lock };
      slot.lock = null;
      break;
    default:
      return { status: 405 };
  }
  return { status: 200 };
}
