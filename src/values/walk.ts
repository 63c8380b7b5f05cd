import { isMapping, isSequence, Values } from "./construct.ts";
import { withMarks } from "./containers.ts";
import { copyEntries } from "./key-order.ts";
import type { Type } from "./types.ts";
import type { MappingValue, PathStep, SequenceValue, Value } from "./value.ts";

/**
 * A value of the same kind and marks with changed children, or the value itself if none changed. The elements of a
 * collection must all come out with one type.
 */
export function mapChildren(value: Value, change: (child: Value, step: PathStep) => Value): Value {
  if (isSequence(value)) {
    const items = value.items.map((item, i) => change(item, { key: value.kind === "set" ? item : Values.integer(i) }));
    if (items.every((item, i) => item === value.items[i])) return value;
    const rebuilt = value.kind === "tuple" ? Values.tuple(items) : Values[value.kind](elementType(value, items), items);
    return withMarks(rebuilt, rebuilt.marks | value.marks);
  }
  if (!isMapping(value)) return value;
  let entries: Map<string, Value> | undefined;
  value.entries.forEach((child, key) => {
    const changed = change(child, value.kind === "object" ? key : { key: Values.string(key) });
    if (changed !== child) (entries ??= copyEntries(value.entries)).set(key, changed);
  });
  if (!entries) return value;
  const rebuilt =
    value.kind === "object" ? Values.orderedObject(entries) : Values.map(elementType(value, entries.values()), entries);
  return withMarks(rebuilt, value.marks);
}

function elementType({ type }: SequenceValue | MappingValue, elements: Iterable<Value>): Type {
  for (const element of elements) if (element.type.kind !== "dynamic") return element.type;
  return "element" in type ? type.element : type;
}

/** The elements or attribute values, in order. Other values have none. */
export function childValues(value: Value): readonly Value[] {
  return isSequence(value) ? value.items : isMapping(value) ? [...value.entries.values()] : [];
}

export function unknownsAsNull(value: Value): Value {
  if (!value.hasUnknown) return value;
  return value.kind === "unknown"
    ? withMarks(Values.null(value.type), value.marks)
    : mapChildren(value, unknownsAsNull);
}
