// log and pow on doubles. Libraries agree on these only to the last bit but one, and that bit shows in the result's
// digits, so the arithmetic here is rounded at the same steps as in the peers' builds for x86-64.

const LN2_HIGH = 6.9314718036912382e-1;
const LN2_LOW = 1.9082149292705877e-10;

/** The minimax series of fdlibm for log(1 + f), in s = f / (2 + f). */
export function naturalLog(x: number): number {
  if (!(x > 0 && x < Infinity)) return Math.log(x);
  let [fraction, exponent] = splitDouble(x);
  if (fraction < Math.SQRT1_2) [fraction, exponent] = [fraction * 2, exponent - 1];
  const f = fraction - 1;
  const s = f / (2 + f);
  const s2 = s * s;
  const s4 = s2 * s2;
  const odd =
    s2 * (0.6666666666666735 + s4 * (0.2857142874366239 + s4 * (0.1818357216161805 + s4 * 0.14798198605116586)));
  const even = s4 * (0.3999999999940942 + s4 * (0.22222198432149784 + s4 * 0.15313837699209373));
  const halfSquare = 0.5 * f * f;
  return exponent * LN2_HIGH - (halfSquare - (s * (halfSquare + (odd + even)) + exponent * LN2_LOW) - f);
}

/** The whole part of the exponent is done by squaring, and the rest by exp and log. */
export function power(x: number, y: number): number {
  if (x === 1 || (x === -1 && !Number.isFinite(y))) return 1;
  if (x === 0 || !Number.isFinite(x) || Math.abs(y) >= 2 ** 63 || (x < 0 && !Number.isInteger(y))) return x ** y;
  if (Math.abs(y) === 0.5) return y > 0 ? Math.sqrt(x) : 1 / Math.sqrt(x);
  const rest = Math.abs(y) % 1;
  const roundsUp = rest > 0.5;
  let result = rest === 0 ? 1 : exponential((roundsUp ? rest - 1 : rest) * naturalLog(x));
  let resultExponent = 0;
  let [square, squareExponent] = splitDouble(x);
  for (let bits = Math.trunc(Math.abs(y)) + Number(roundsUp); bits > 0; bits = Math.floor(bits / 2)) {
    if (bits % 2 === 1) [result, resultExponent] = [result * square, resultExponent + squareExponent];
    [square, squareExponent] = [square * square, squareExponent * 2];
    if (square < 0.5) [square, squareExponent] = [square * 2, squareExponent - 1];
  }
  return y < 0 ? scale(1 / result, -resultExponent) : scale(result, resultExponent);
}

const TAYLOR = [1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1];

/** A Taylor series for a sixteenth of the reduced argument, then four squarings. */
function exponential(x: number): number {
  const exponent = Math.round(x * Math.LOG2E);
  const reduced = fused(-exponent, 2.8235290563031577e-13, fused(-exponent, 0.693147180559663, x)) / 16;
  let minusOne = reduced * TAYLOR.reduce((sum, coefficient) => fused(sum, reduced, coefficient), 1 / 40320);
  for (let squarings = 0; squarings < 3; squarings++) minusOne *= minusOne + 2;
  return scale(fused(minusOne, minusOne + 2, 1), exponent);
}

/** a * b + c, with the rounding errors of the product (Dekker) and of the sum (Knuth) put back. */
function fused(a: number, b: number, c: number): number {
  const highHalf = (x: number) => x * 134217729 - (x * 134217729 - x);
  const [aHigh, bHigh] = [highHalf(a), highHalf(b)];
  const [aLow, bLow] = [a - aHigh, b - bHigh];
  const product = a * b;
  const productError = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
  const sum = product + c;
  const sumError = product - (sum - (sum - product)) + (c - (sum - product));
  return sum + (sumError + productError);
}

/** x as a fraction of magnitude in [0.5, 1), and a power of two. */
function splitDouble(x: number): [number, number] {
  const estimate = Math.floor(Math.log2(Math.abs(x))) + 1;
  const fraction = scale(x, -estimate);
  if (Math.abs(fraction) >= 1) return [fraction / 2, estimate + 1];
  return Math.abs(fraction) < 0.5 ? [fraction * 2, estimate - 1] : [fraction, estimate];
}

/** x times a power of two that may itself be out of a double's range. */
function scale(x: number, exponent: number): number {
  const half = Math.trunc(exponent / 2);
  return x * 2 ** half * 2 ** (exponent - half);
}
