import { isMapping, isSequence } from "./construct.ts";
import { identical } from "./identity.ts";
import { formatNumber } from "./number.ts";
import { type Path, type PathStep, SENSITIVE, type Value } from "./value.ts";

/** Undefined if the path leads nowhere. The result has only its own marks, not those of the values around it. */
export function valueAt(value: Value, path: Path): Value | undefined {
  let current: Value | undefined = value;
  for (const step of path) current = current && childAt(current, step);
  return current;
}

function childAt(value: Value, step: PathStep): Value | undefined {
  if (value.kind === "set" && typeof step !== "string") return value.items.find((item) => identical(item, step.key));
  const key = plainKey(step);
  if (typeof key === "string") return isMapping(value) ? value.entries.get(key) : undefined;
  return key !== undefined && isSequence(value) ? value.items[key] : undefined;
}

/** The name, key or index that a step stands for. */
export function plainKey(step: PathStep): string | number | undefined {
  if (typeof step === "string") return step;
  const { key } = step;
  if (key.kind === "string") return key.value;
  return key.kind === "number" && typeof key.value === "number" ? key.value : undefined;
}

/** `.a["k"][0]`. A key that is sensitive, or is not a string or a number, shows as `[...]`. */
export function formatPath(path: Path): string {
  return path.map((step) => (typeof step === "string" ? `.${step}` : `[${formatKey(step.key)}]`)).join("");
}

function formatKey(key: Value): string {
  if (key.deepMarks & SENSITIVE) return "...";
  if (key.kind === "string") return JSON.stringify(key.value);
  return key.kind === "number" ? formatNumber(key.value) : "...";
}

/** An attribute and a string key of the same name are the same step. */
export function samePath(a: Path, b: Path): boolean {
  return a.length === b.length && a.every((step, i) => sameStep(step, b[i]!));
}

function sameStep(a: PathStep, b: PathStep): boolean {
  return typeof a === "string" || typeof b === "string" ? plainKey(a) === plainKey(b) : identical(a.key, b.key);
}
