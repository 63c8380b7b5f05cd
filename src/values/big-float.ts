/**
 * The number `mantissa * 2 ** exponent`, where the mantissa is odd, or zero for zero. An infinity has the mantissa 1 or
 * -1 and an infinite exponent. Every operation rounds to the nearest, and ties to even.
 */
export interface BigFloat {
  readonly mantissa: bigint;
  readonly exponent: number;
  readonly precision: number;
}

export function magnitude(n: bigint): bigint {
  return n < 0n ? -n : n;
}

export function bitLength(n: bigint): number {
  const near = Math.abs(Number(n));
  if (near < 2 ** 32) return 32 - Math.clz32(near);
  const hex = magnitude(n).toString(16);
  return hex.length * 4 + 28 - Math.clz32(Number.parseInt(hex[0]!, 16));
}

/** The least `e` with `|x| < 2 ** e`. */
export function binaryOrder(x: BigFloat): number {
  return bitLength(x.mantissa) + x.exponent;
}

export function rounded(mantissa: bigint, exponent: number, precision: number): BigFloat {
  if (mantissa === 0n) return { mantissa, exponent: 0, precision };
  let kept = magnitude(mantissa);
  const excess = Math.max(bitLength(kept) - precision, 0);
  if (excess > 0) {
    const dropped = BigInt.asUintN(excess, kept);
    const half = 1n << BigInt(excess - 1);
    kept >>= BigInt(excess);
    if (dropped > half || (dropped === half && (kept & 1n) === 1n)) kept++;
  }
  const zeros = bitLength(kept & -kept) - 1;
  kept >>= BigInt(zeros);
  return { mantissa: mantissa < 0n ? -kept : kept, exponent: exponent + excess + zeros, precision };
}

export function sum(a: BigFloat, b: BigFloat, precision: number): BigFloat {
  const exponent = Math.min(a.exponent, b.exponent);
  return rounded(scaledTo(a, exponent) + scaledTo(b, exponent), exponent, precision);
}

export function product(a: BigFloat, b: BigFloat, precision: number): BigFloat {
  return rounded(a.mantissa * b.mantissa, a.exponent + b.exponent, precision);
}

export function quotient(a: BigFloat, b: BigFloat, precision: number): BigFloat {
  const shift = Math.max(precision + 2 + bitLength(b.mantissa) - bitLength(a.mantissa), 0);
  const dividend = magnitude(a.mantissa) << BigInt(shift);
  const divisor = magnitude(b.mantissa);
  // A last bit that stands for any remainder keeps an inexact quotient from looking like a tie.
  const bits = ((dividend / divisor) << 1n) | (dividend % divisor === 0n ? 0n : 1n);
  return rounded(a.mantissa < 0n === b.mantissa < 0n ? bits : -bits, a.exponent - b.exponent - shift - 1, precision);
}

export function compareFinite(a: BigFloat, b: BigFloat): number {
  const exponent = Math.min(a.exponent, b.exponent);
  const difference = scaledTo(a, exponent) - scaledTo(b, exponent);
  return difference < 0n ? -1 : difference > 0n ? 1 : 0;
}

/** The whole part: rounds towards zero. */
export function truncated(x: BigFloat): bigint {
  const whole = magnitude(x.mantissa) << BigInt(x.exponent);
  return x.mantissa < 0n ? -whole : whole;
}

function scaledTo(x: BigFloat, exponent: number): bigint {
  return x.mantissa << BigInt(x.exponent - exponent);
}
