import type { BitWriter } from "./bits.ts";

/** The canonical prefix code with these lengths, by symbol. */
export class HuffmanCode {
  readonly lengths: readonly number[];
  private readonly reversedCodes: number[];

  constructor(lengths: readonly number[]) {
    this.lengths = lengths;
    this.reversedCodes = lengths.map(() => 0);
    for (let length = 1, next = 0; length <= 15; length++, next *= 2) {
      for (let symbol = 0; symbol < lengths.length; symbol++) {
        if (lengths[symbol] === length) this.reversedCodes[symbol] = reverseBits(next++, length);
      }
    }
  }

  write(bits: BitWriter, symbol: number): void {
    bits.write(this.reversedCodes[symbol]!, this.lengths[symbol]!);
  }

  /** In bits, for symbols that occur this often. */
  cost(counts: readonly number[]): number {
    return counts.reduce((total, count, symbol) => total + count * this.lengths[symbol]!, 0);
  }
}

function reverseBits(code: number, length: number): number {
  let reversed = 0;
  for (let bit = 0; bit < length; bit++) reversed = (reversed << 1) | ((code >> bit) & 1);
  return reversed;
}

/** The cheapest code with no length above `longest`, by package-merge. On a tie a package comes before a symbol. */
export function bestCode(counts: readonly number[], longest: number): HuffmanCode {
  const symbols = counts
    .flatMap((weight, symbol) => (weight > 0 ? [{ weight, symbol }] : []))
    .sort((a, b) => a.weight - b.weight);
  if (symbols.length <= 2) return new HuffmanCode(counts.map(Math.sign));

  const levels: { weight: number; symbol?: number }[][] = [symbols];
  while (levels.length < Math.min(longest, symbols.length - 1)) {
    const below = levels[0]!;
    const packages = Array.from({ length: below.length >> 1 }, (_, i) => ({
      weight: below[2 * i]!.weight + below[2 * i + 1]!.weight,
    }));
    levels.unshift([...packages, ...symbols].sort((a, b) => a.weight - b.weight));
  }

  const lengths = counts.map(() => 0);
  let taken = 2 * symbols.length - 2;
  for (const level of levels) {
    const items = level.slice(0, taken);
    taken = 0;
    for (const { symbol } of items) {
      if (symbol === undefined) taken += 2;
      else lengths[symbol]!++;
    }
  }
  return new HuffmanCode(lengths);
}
