import { formatObject, type ObjectAddress } from "../../addresses/resource.ts";
import { memberNamed, type Members } from "../../engine/objects/members.ts";
import { isMapping, isSequence, Values } from "../../values/construct.ts";
import { identical } from "../../values/equality.ts";
import { mark } from "../../values/marks.ts";
import { valueAt } from "../../values/path.ts";
import type { Path, PathStep, Value } from "../../values/value.ts";
import type { Plan } from "../model.ts";

/** An argument that was changed outside, and that an apply would change back. Both values carry their marks. */
export interface Difference {
  readonly path: Path;
  readonly code: Value;
  readonly real: Value;
}

export interface Drift {
  readonly address: ObjectAddress;
  /** The object was deleted outside. */
  readonly isGone: boolean;
  readonly differences: readonly Difference[];
}

/** One part of an object: as the last run left it, as it is, and as the code would have it. */
interface Versions {
  readonly stored: Value;
  readonly real: Value;
  readonly code: Value;
}

/** What is both changed since the last run and at odds with the code. The rest is noise, or a change of the code's own. */
export function driftOf({ drift, changes }: Plan): Drift[] {
  const planned = new Map(changes.map((change) => [formatObject(change.address), change]));
  return drift.flatMap(({ address, action, before: stored, after: real, schema }): Drift[] => {
    const change = planned.get(formatObject(address));
    if (change === undefined || change.after.kind === "null") return [];
    if (action === "delete") return [{ address, isGone: true, differences: [] }];
    const differences = inMembers(schema.block, { stored, real, code: change.after }, []);
    return differences.length > 0 ? [{ address, isGone: false, differences }] : [];
  });
}

function inMembers(members: Members, versions: Versions, path: Path): Difference[] {
  return compare(versions, path, (inner, step) => {
    const { attribute, nest } = memberNamed(members, String(step));
    const isArgument = attribute === undefined || attribute.required || attribute.optional;
    // The AWS provider calls `tags_all` optional, but it only repeats `tags`.
    if (!isArgument || step === "tags_all") return [];
    if (nest === undefined) return inValue(inner, [...path, step]);
    if (nest.nesting === "single" || nest.nesting === "group") return inMembers(nest.members, inner, [...path, step]);
    return compare(inner, [...path, step], (element, key) => inMembers(nest.members, element, [...path, step, key]));
  });
}

function inValue(versions: Versions, path: Path): Difference[] {
  return versions.real.kind === "map"
    ? compare(versions, path, (inner, key) => inValue(inner, [...path, key]))
    : compare(versions, path);
}

/** Looks inside where the two can be paired part by part, and otherwise reports the whole. */
function compare(
  versions: Versions,
  path: Path,
  inside?: (versions: Versions, step: PathStep) => Difference[],
): Difference[] {
  const { stored, real, code } = versions;
  if (code.kind === "unknown" || alike(real, stored) || alike(real, code)) return [];
  const secrecy = real.marks | code.marks | stored.marks;
  const steps = inside && secrecy === 0 ? sharedSteps(real, code) : undefined;
  if (!inside || !steps) return [{ path, code: mark(code, secrecy), real: mark(real, secrecy | code.deepMarks) }];
  return steps.flatMap((step) => {
    const at = (value: Value) => valueAt(value, [step]) ?? Values.dynamicNull;
    return inside({ stored: at(stored), real: at(real), code: at(code) }, step);
  });
}

function sharedSteps(real: Value, code: Value): PathStep[] | undefined {
  if (real.kind === "list" && code.kind === "list" && real.items.length === code.items.length)
    return real.items.map((_, index) => ({ key: Values.integer(index) }));
  if (!isMapping(real) || !isMapping(code)) return undefined;
  return [...new Set([...code.entries.keys(), ...real.entries.keys()])].map((name) =>
    real.kind === "object" ? name : { key: Values.string(name) },
  );
}

/** Providers give null and an empty collection for one another. */
function alike(a: Value, b: Value): boolean {
  const isEmpty = (value: Value) =>
    value.kind === "null" ||
    (isSequence(value) && value.items.length === 0) ||
    (value.kind === "map" && value.entries.size === 0);
  return identical(a, b) || (isEmpty(a) && isEmpty(b));
}
