// Writes a block in the smallest of RFC 1951's three forms: stored, with the fixed codes, or with its own.
import type { BitWriter } from "./bits.ts";
import { bestCode, HuffmanCode } from "./huffman.ts";
import type { Block } from "./matches.ts";

/** A symbol, and the plain bits that follow it. */
type Coded = readonly [symbol: number, extra: number, extraBits: number];

const END_OF_BLOCK = 256;
const LONGEST_STORED = 65_535;
const HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

const filled = (count: number, value: number) => Array<number>(count).fill(value);

export function writeBlock(bits: BitWriter, { tokens, bytes }: Block): void {
  const literalCounts = filled(286, 0);
  const distanceCounts = filled(30, 0);
  let extraBits = 0;
  for (const token of tokens) {
    if (typeof token === "number") literalCounts[token]!++;
    else
      extraBits +=
        tally(literalCounts, codedLength(token.length)) + tally(distanceCounts, codedDistance(token.distance));
  }
  literalCounts[END_OF_BLOCK] = 1;
  // A code must have a symbol.
  if (!distanceCounts.some(Boolean)) distanceCounts[0] = 1;

  const sizeWith = ({ literals, distances, headerBits }: Codes) =>
    headerBits + literals.cost(literalCounts) + distances.cost(distanceCounts) + extraBits;
  const [fixed, own] = [fixedCodes(), ownCodes(literalCounts, distanceCounts)];
  const codes = sizeWith(own) < sizeWith(fixed) ? own : fixed;
  if (bytes && bytes.length <= LONGEST_STORED && (bytes.length + 5) * 8 < sizeWith(codes)) {
    return writeStored(bits, bytes, false);
  }

  codes.writeHeader(bits);
  for (const token of tokens) {
    if (typeof token === "number") {
      codes.literals.write(bits, token);
    } else {
      writeCoded(bits, codes.literals, codedLength(token.length));
      writeCoded(bits, codes.distances, codedDistance(token.distance));
    }
  }
  codes.literals.write(bits, END_OF_BLOCK);
}

export function writeStored(bits: BitWriter, bytes: Uint8Array, isLast: boolean): void {
  bits.write(Number(isLast), 3);
  bits.padToByte();
  bits.write(bytes.length, 16);
  bits.write(bytes.length ^ 0xffff, 16);
  for (const byte of bytes) bits.write(byte, 8);
}

interface Codes {
  readonly literals: HuffmanCode;
  readonly distances: HuffmanCode;
  readonly headerBits: number;
  writeHeader(bits: BitWriter): void;
}

function fixedCodes(): Codes {
  return {
    literals: new HuffmanCode([...filled(144, 8), ...filled(112, 9), ...filled(24, 7), ...filled(8, 8)]),
    distances: new HuffmanCode(filled(30, 5)),
    headerBits: 3,
    writeHeader: (bits) => bits.write(0b010, 3),
  };
}

function ownCodes(literalCounts: readonly number[], distanceCounts: readonly number[]): Codes {
  const [literals, distances] = [bestCode(literalCounts, 15), bestCode(distanceCounts, 15)];
  const [literalLengths, distanceLengths] = [withoutFinalZeros(literals.lengths), withoutFinalZeros(distances.lengths)];
  const runs = codedRuns([...literalLengths, ...distanceLengths]);
  const runCounts = filled(19, 0);
  const extraBits = runs.reduce((total, run) => total + tally(runCounts, run), 0);
  const runCode = bestCode(runCounts, 7);
  const runLengths = withoutFinalZeros(HEADER_ORDER.map((symbol) => runCode.lengths[symbol]!));
  return {
    literals,
    distances,
    headerBits: 17 + 3 * runLengths.length + runCode.cost(runCounts) + extraBits,
    writeHeader(bits) {
      bits.write(0b100, 3);
      bits.write(literalLengths.length - 257, 5);
      bits.write(distanceLengths.length - 1, 5);
      bits.write(runLengths.length - 4, 4);
      for (const length of runLengths) bits.write(length, 3);
      for (const run of runs) writeCoded(bits, runCode, run);
    },
  };
}

function withoutFinalZeros(lengths: readonly number[]): number[] {
  return lengths.slice(0, lengths.findLastIndex(Boolean) + 1);
}

function codedRuns(lengths: readonly number[]): Coded[] {
  const runs: Coded[] = [];
  for (let at = 0; at < lengths.length; ) {
    const length = lengths[at]!;
    const most = length === 0 ? 138 : lengths[at - 1] === length ? 6 : 1;
    let count = 1;
    while (count < most && lengths[at + count] === length) count++;
    if (count < 3) runs.push([length, 0, 0]);
    else if (length !== 0) runs.push([16, count - 3, 2]);
    else runs.push(count < 11 ? [17, count - 3, 3] : [18, count - 11, 7]);
    at += count < 3 ? 1 : count;
  }
  return runs;
}

function codedLength(length: number): Coded {
  return length === 258 ? [285, 0, 0] : codedRange(length - 3, 2, 257);
}

function codedDistance(distance: number): Coded {
  return codedRange(distance - 1, 1, 0);
}

/** Each doubling of `n` has `2 ** precision` symbols, and the bits below those follow plainly. */
function codedRange(n: number, precision: number, firstSymbol: number): Coded {
  const extraBits = Math.max(31 - Math.clz32(n) - precision, 0);
  return [firstSymbol + (extraBits << precision) + (n >> extraBits), n & ((1 << extraBits) - 1), extraBits];
}

/** Counts the symbol, and gives the number of plain bits. */
function tally(counts: number[], [symbol, , extraBits]: Coded): number {
  counts[symbol]!++;
  return extraBits;
}

function writeCoded(bits: BitWriter, code: HuffmanCode, [symbol, extra, extraBits]: Coded): void {
  code.write(bits, symbol);
  bits.write(extra, extraBits);
}
