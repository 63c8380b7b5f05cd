// Numbers under a verb of `format`, as Go prints its big integers and floats.
import { magnitude } from "../../values/big-float.ts";
import { type Decimal, positional, roundDecimal, shortestDecimal } from "../../values/decimal.ts";
import { decimalOf, isInfinite, isNegative, type Num } from "../../values/number.ts";

export interface Verb {
  readonly letter: string;
  readonly flags: string;
  readonly width: number;
  readonly precision?: number | undefined;
}

const BASES: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  b: [2, "0b"],
  o: [8, "0"],
  d: [10, ""],
  x: [16, "0x"],
  X: [16, "0x"],
};

export function formatInteger({ letter, flags, width, precision }: Verb, n: bigint): string {
  if (n === 0n && precision === 0) return "";
  const [radix, prefix] = BASES[letter]!;
  const lead = signOf(n < 0n, flags) + (flags.includes("#") ? prefix : "");
  const fillsWithZeros = flags.includes("0") && !flags.includes("-");
  const least = precision ?? (fillsWithZeros ? width - lead.length : 0);
  const text = aligned(lead + magnitude(n).toString(radix).padStart(least, "0"), flags, width);
  return letter === "X" ? text.toUpperCase() : text;
}

export function formatFloat({ letter, flags, width, precision }: Verb, n: Num): string {
  if (isInfinite(n)) return aligned(`${isNegative(n) ? "-" : flags.includes(" ") ? " " : "+"}Inf`, flags, width);
  const sign = signOf(isNegative(n), flags);
  const digits =
    letter === "f"
      ? fixed(decimalOf(n), precision ?? 6)
      : letter === "e" || letter === "E"
        ? scientific(decimalOf(n), precision ?? 6)
        : general(n, precision);
  const text = aligned(sign + digits.padStart(flags.includes("0") ? width - sign.length : 0, "0"), flags, width);
  return letter === "E" || letter === "G" ? text.toUpperCase() : text;
}

function signOf(negative: boolean, flags: string): string {
  return negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

function aligned(text: string, flags: string, width: number): string {
  return flags.includes("-") ? text.padEnd(width) : text.padStart(width);
}

function fixed(exact: Decimal, places: number): string {
  const [whole = "", fraction = ""] = positional(roundDecimal(exact, exact.point + places)).split(".");
  return places === 0 ? whole : `${whole}.${fraction.padEnd(places, "0")}`;
}

function scientific(exact: Decimal, places: number): string {
  const { digits, point } = roundDecimal(exact, places + 1);
  const exponent = digits === "" ? 0 : point - 1;
  const power = `${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return `${fixed({ digits, point: 1 }, places)}e${power}`;
}

/** Scientific for large and small exponents, and without trailing zeros. */
function general(n: Num, precision: number | undefined): string {
  const significant = precision === undefined ? undefined : Math.max(precision, 1);
  const shortest = () => (typeof n === "number" ? decimalOf(n) : shortestDecimal(n));
  const decimal = significant === undefined ? shortest() : roundDecimal(decimalOf(n), significant);
  const exponent = decimal.point - 1;
  const isExtreme = exponent < -4 || exponent >= (significant ?? 6);
  return isExtreme ? scientific(decimal, decimal.digits.length - 1) : positional(decimal);
}
