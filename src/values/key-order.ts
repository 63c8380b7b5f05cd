const FEW = 16;
const SURROGATE = /[\ud800-\udfff]/;

/** Orders strings by their UTF-8 bytes, as Go does. JavaScript's `<` puts astral characters before U+E000 to U+FFFF. */
export function compareStrings(a: string, b: string): number {
  if (a === b) return 0;
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const left = a.charCodeAt(i);
    const right = b.charCodeAt(i);
    if (left !== right) return rank(left) - rank(right);
  }
  return a.length - b.length;
}

function rank(unit: number): number {
  return unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit;
}

/** The same entries in key order; the map itself if it is in order already. */
export function inKeyOrder<T>(entries: ReadonlyMap<string, T>): ReadonlyMap<string, T> {
  if (entries.size < 2) return entries;
  let previous: string | undefined;
  for (const key of entries.keys()) {
    if (previous !== undefined && compareStrings(previous, key) > 0) return sortedByKey(entries);
    previous = key;
  }
  return entries;
}

function sortedByKey<T>(entries: ReadonlyMap<string, T>): Map<string, T> {
  const sorted = new Map<string, T>();
  for (const key of sortKeys([...entries.keys()])) sorted.set(key, entries.get(key)!);
  return sorted;
}

/** Most objects are small, and for those the built-in sort spends more on setting up than on sorting. */
export function sortKeys(keys: string[]): string[] {
  // Without surrogates the built-in order is the same, and faster than one that calls back.
  if (keys.length > FEW) return keys.some((key) => SURROGATE.test(key)) ? keys.sort(compareStrings) : keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next]!;
    let at = next;
    for (; at > 0 && compareStrings(keys[at - 1]!, key) > 0; at--) keys[at] = keys[at - 1]!;
    keys[at] = key;
  }
  return keys;
}

/** Unlike `new Map(entries)`, this makes no pair for each entry. */
export function copyEntries<T>(entries: ReadonlyMap<string, T>): Map<string, T> {
  const copy = new Map<string, T>();
  entries.forEach((value, key) => copy.set(key, value));
  return copy;
}

/** The same keys in the same order, with changed values. */
export function mapEntries<T, U>(
  entries: ReadonlyMap<string, T>,
  change: (value: T, key: string) => U,
): Map<string, U> {
  const changed = new Map<string, U>();
  entries.forEach((value, key) => changed.set(key, change(value, key)));
  return changed;
}
