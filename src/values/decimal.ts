import { type BigFloat, bitLength, magnitude } from "./big-float.ts";

/** The magnitude `0.DIGITS * 10 ** point`. The digits have no zero at either end, so zero has none. */
export interface Decimal {
  readonly digits: string;
  readonly point: number;
}

export function exactDecimal({ mantissa, exponent }: Pick<BigFloat, "mantissa" | "exponent">): Decimal {
  if (mantissa === 0n) return { digits: "", point: 0 };
  const scale = exponent < 0 ? 5n ** BigInt(-exponent) : 1n << BigInt(exponent);
  const digits = (magnitude(mantissa) * scale).toString();
  return trimmed(digits, digits.length + Math.min(exponent, 0));
}

/** Keeps `count` digits, rounding ties to even. */
export function roundDecimal(decimal: Decimal, count: number): Decimal {
  const { digits } = decimal;
  if (count >= digits.length) return decimal;
  if (count < 0) return { digits: "", point: 0 };
  const isTie = digits[count] === "5" && count + 1 === digits.length;
  const goesUp = isTie ? Number(digits[count - 1] ?? 0) % 2 === 1 : digits[count]! >= "5";
  return goesUp ? roundUp(decimal, count) : roundDown(decimal, count);
}

/**
 * The fewest digits that stay within half a unit of the last bit. Unlike JavaScript, the peers take that distance to be
 * the same on both sides of a power of two, and compare the bounds digit by digit without aligning them.
 */
export function shortestDecimal(x: BigFloat): Decimal {
  const spareBits = x.precision - bitLength(x.mantissa);
  const halves = magnitude(x.mantissa) << BigInt(spareBits + 1);
  const exponent = x.exponent - spareBits - 1;
  const exact = exactDecimal(x);
  const lower = exactDecimal({ mantissa: halves - 1n, exponent }).digits;
  const upper = exactDecimal({ mantissa: halves + 1n, exponent }).digits;
  const boundsRoundToX = spareBits > 0;
  for (let count = 1; count <= exact.digits.length; count++) {
    const digit = Number(exact.digits[count - 1]);
    const low = Number(lower[count - 1] ?? 0);
    const high = Number(upper[count - 1] ?? 0);
    const mayGoDown = low !== digit || (boundsRoundToX && count === lower.length);
    const mayGoUp = high !== digit && (boundsRoundToX || digit + 1 < high || count < upper.length);
    if (mayGoDown && mayGoUp) return roundDecimal(exact, count);
    if (mayGoDown) return roundDown(exact, count);
    if (mayGoUp) return count < exact.digits.length ? roundUp(exact, count) : exact;
  }
  return exact;
}

/** Without an exponent: "0.001", "1000". */
export function positional({ digits, point }: Decimal): string {
  if (digits === "") return "0";
  if (point <= 0) return `0.${"0".repeat(-point)}${digits}`;
  return point >= digits.length ? digits.padEnd(point, "0") : `${digits.slice(0, point)}.${digits.slice(point)}`;
}

function roundDown({ digits, point }: Decimal, count: number): Decimal {
  return trimmed(digits.slice(0, count), point);
}

function roundUp({ digits, point }: Decimal, count: number): Decimal {
  let last = count - 1;
  while (digits[last] === "9") last--;
  if (last < 0) return { digits: "1", point: point + 1 };
  return { digits: digits.slice(0, last) + (Number(digits[last]) + 1), point };
}

function trimmed(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 0 : point };
}
