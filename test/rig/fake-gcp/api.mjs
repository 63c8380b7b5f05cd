// What the APIs share: refusals, replies, patches and long-running operations.
import { setTimeout as sleep } from "node:timers/promises";

// An operation takes effect this long after it is accepted, so a caller that does not wait is refused.
export const OPERATION_MS = 250;
export const RFC1035 = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;

export class ApiError extends Error {
  constructor(code, reason, message) {
    super(message);
    this.code = code;
    this.reason = reason;
  }
}

/** A reply that is not a JSON document with status 200. */
export class Raw {
  constructor(status, headers = {}, body = "") {
    Object.assign(this, { status, headers, body });
  }
}

export const refuse = (code, reason, message) => {
  throw new ApiError(code, reason, message);
};
export const find = (map, key) => map.get(key) ?? refuse(404, "notFound", `The resource '${key}' was not found`);
export const mustBeNew = (map, key) =>
  map.has(key) && refuse(409, "alreadyExists", `The resource '${key}' already exists`);
export const mustMatch = (pattern, name) =>
  pattern.test(name ?? "") || refuse(400, "invalid", `Invalid name '${name}'`);
export const now = () => new Date().toISOString();
export const under = (map, prefix) => [...map].filter(([key]) => key.startsWith(prefix)).map(([, value]) => value);
export const relativeLink = (link) => String(link).replace(/^.*?(projects\/)/, "$1");
const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

// JSON merge patch: null removes a key, objects merge, anything else replaces.
export function merge(target, patch) {
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete target[key];
    else target[key] = isObject(value) ? merge(isObject(target[key]) ? target[key] : {}, value) : value;
  }
  return target;
}

// Returns start(key, effect, describe): runs effect a moment later; describe(done) renders the operation.
export function operationTable() {
  const operations = new Map();
  return {
    start(key, effect, describe) {
      operations.set(
        key,
        sleep(OPERATION_MS).then(() => {
          effect();
          return describe(true);
        }),
      );
      return describe(false);
    },
    wait: (key) => find(operations, key),
  };
}
