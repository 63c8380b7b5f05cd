import { randomBytes, randomInt } from "node:crypto";

export function pick<T>(items: readonly T[]): T {
  return items[randomInt(items.length)]!;
}

export function shuffled<T>(items: readonly T[]): T[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = randomInt(last + 1);
    [result[last], result[other]] = [result[other]!, result[last]!];
  }
  return result;
}

/** Evenly from 0 to `most`, which has at most 64 bits. */
export function upTo(most: bigint): bigint {
  for (;;) {
    const drawn = BigInt.asUintN(most.toString(2).length, randomBytes(8).readBigUInt64BE());
    if (drawn <= most) return drawn;
  }
}
