import { appendTo } from "../groups.ts";

/** An index into each of two sequences. One is undefined for an element that is only in the other. */
export type Alignment = readonly [before: number | undefined, after: number | undefined];

/** Past this many pairs of elements, the best alignment costs too much and a good one will do. */
const EXACT_PAIRS = 250_000;

/**
 * Lines up two sequences of keys by what they have in common. Between two common elements the deleted ones come
 * first, but a deleted and a created one go together where `related` says that one was edited into the other.
 */
export function alignSequences(
  before: readonly string[],
  after: readonly string[],
  related: (before: number, after: number) => boolean = () => false,
): Alignment[] {
  const common = commonSubsequence(before, after);
  const aligned: Alignment[] = [];
  let [from, to] = [0, 0];
  for (const key of [...common, undefined]) {
    while (from < before.length && before[from] !== key) {
      const edited = to < after.length && after[to] !== key && related(from, to);
      aligned.push([from++, edited ? to++ : undefined]);
    }
    while (to < after.length && after[to] !== key) aligned.push([undefined, to++]);
    if (key !== undefined) aligned.push([from++, to++]);
  }
  return aligned;
}

/** Pairs equal keys wherever they stand: the old elements in their order, then the new ones. */
export function alignSets(before: readonly string[], after: readonly string[]): Alignment[] {
  const unpaired = new Map(after.map((key, index) => [key, index]));
  const aligned = before.map((key, index): Alignment => {
    const match = unpaired.get(key);
    unpaired.delete(key);
    return [index, match];
  });
  return aligned.concat(Array.from(unpaired.values(), (index): Alignment => [undefined, index]));
}

export function alignByIndex(before: number, after: number): Alignment[] {
  return Array.from({ length: Math.max(before, after) }, (_, index) => [
    index < before ? index : undefined,
    index < after ? index : undefined,
  ]);
}

function commonSubsequence(a: readonly string[], b: readonly string[]): string[] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  const [left, right] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  const middle = left.length * right.length <= EXACT_PAIRS ? longestCommon(left, right) : longCommon(left, right);
  return a.slice(0, head).concat(middle, a.slice(a.length - tail));
}

function longestCommon(a: readonly string[], b: readonly string[]): string[] {
  const width = b.length + 1;
  const lengths = new Uint16Array((a.length + 1) * width);
  const at = (i: number, j: number) => lengths[i * width + j]!;
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      lengths[i * width + j] = a[i - 1] === b[j - 1] ? at(i - 1, j - 1) + 1 : Math.max(at(i - 1, j), at(i, j - 1));
    }
  }
  const common: string[] = [];
  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    if (a[i - 1] === b[j - 1]) {
      common.push(a[--i]!);
      j--;
    } else if (at(i - 1, j) > at(i, j - 1)) i--;
    else j--;
  }
  return common.reverse();
}

interface Run {
  readonly index: number;
  readonly previous: Run | undefined;
}

/** Pairs each key's nth occurrences, and keeps the longest run of pairs that are in order on both sides: n log n. */
function longCommon(a: readonly string[], b: readonly string[]): string[] {
  const places = new Map<string, number[]>();
  for (let index = b.length - 1; index >= 0; index--) appendTo(places, b[index]!, index);
  // For each length, the run of that length that ends earliest in `b`.
  const best: Run[] = [];
  for (const key of a) {
    const index = places.get(key)?.pop();
    if (index === undefined) continue;
    let [low, high] = [0, best.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (best[middle]!.index < index) low = middle + 1;
      else high = middle;
    }
    best[low] = { index, previous: best[low - 1] };
  }
  const common: string[] = [];
  for (let run = best.at(-1); run; run = run.previous) common.push(b[run.index]!);
  return common.reverse();
}
