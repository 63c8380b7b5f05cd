/** Orders strings by their UTF-8 bytes, as Go does. JavaScript's `<` puts astral characters before U+E000 to U+FFFF. */
export function compareStrings(a: string, b: string): number {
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
  let previous: string | undefined;
  for (const key of entries.keys()) {
    if (previous !== undefined && compareStrings(previous, key) > 0) {
      return new Map([...entries].sort((a, b) => compareStrings(a[0], b[0])));
    }
    previous = key;
  }
  return entries;
}
