// Finds repeats in the input, through chains of the positions whose next four bytes hash alike.

/** A byte as it is, or a copy of earlier ones. */
export type Token = number | Match;

export interface Match {
  readonly length: number;
  readonly distance: number;
}

export interface Block {
  readonly tokens: readonly Token[];
  /** What the tokens stand for, if Go would still have it in its buffer to store it uncompressed. */
  readonly bytes: Uint8Array | undefined;
}

const WINDOW = 32_768;
const SHORTEST = 4;
const LONGEST = 258;
/** A shortest match that is further away than this does not pay. */
const NEAR = 4096;
/** A match this long is taken without trying the next position. */
const LONG_ENOUGH_TO_TAKE = 16;
const LONG_ENOUGH_TO_STOP = 128;
const MOST_TRIES = 128;
const BLOCK_TOKENS = 16_384;
const HASH_BITS = 17;

export function* findBlocks(input: Uint8Array): Generator<Block> {
  const chains = new Chains(input);
  let tokens: Token[] = [];
  let blockStart = 0;
  // Go holds two windows of input, and drops the older one just before it runs out of bytes to look ahead at.
  let bufferStart = 0;
  const takeBlock = (end: number): Block => {
    const block = { tokens, bytes: blockStart >= bufferStart ? input.subarray(blockStart, end) : undefined };
    [tokens, blockStart] = [[], end];
    return block;
  };

  // What was found at the position before waits to see whether this one has a longer match.
  let waiting: Token | undefined;
  for (let at = 0; at < input.length; ) {
    const bufferEnd = bufferStart + 2 * WINDOW;
    if (bufferEnd < input.length && bufferEnd - at < SHORTEST + LONGEST) bufferStart += WINDOW;
    const waitingLength = typeof waiting === "object" ? waiting.length : 0;
    const candidate = chains.add(at);
    const worthTrying = waitingLength < LONG_ENOUGH_TO_TAKE && input.length - at > waitingLength;
    const match = worthTrying ? chains.longestMatch(at, candidate, Math.max(at - WINDOW, bufferStart)) : undefined;
    const beaten = waitingLength === 0 || (match !== undefined && match.length > waitingLength);
    if (beaten) {
      if (waiting !== undefined) tokens.push(input[at - 1]!);
      if (tokens.length === BLOCK_TOKENS) yield takeBlock(at);
      waiting = match ?? input[at];
      at++;
    } else {
      tokens.push(waiting!);
      waiting = undefined;
      const end = at - 1 + waitingLength;
      while (++at < end) chains.add(at);
      if (tokens.length === BLOCK_TOKENS) yield takeBlock(at);
    }
  }
  if (waiting !== undefined) tokens.push(waiting);
  if (tokens.length > 0) yield takeBlock(input.length);
}

class Chains {
  private readonly input: Uint8Array;
  private readonly latest = new Int32Array(2 ** HASH_BITS).fill(-1);
  private readonly earlier = new Int32Array(WINDOW);

  constructor(input: Uint8Array) {
    this.input = input;
  }

  /** Gives the last position with the same hash, or -1. */
  add(at: number): number {
    const { input } = this;
    if (at + SHORTEST > input.length) return -1;
    const word = (input[at]! << 24) | (input[at + 1]! << 16) | (input[at + 2]! << 8) | input[at + 3]!;
    const hash = Math.imul(word, 0x1e35a7bd) >>> (32 - HASH_BITS);
    const previous = (this.earlier[at % WINDOW] = this.latest[hash]!);
    this.latest[hash] = at;
    return previous;
  }

  longestMatch(at: number, candidate: number, oldest: number): Match | undefined {
    const { input } = this;
    const most = Math.min(LONGEST, input.length - at);
    let best: Match | undefined;
    for (let from = candidate, tries = 0; from >= oldest && tries < MOST_TRIES; tries++) {
      const toBeat = best?.length ?? SHORTEST - 1;
      let length = 0;
      if (input[from + toBeat] === input[at + toBeat]) {
        while (length < most && input[from + length] === input[at + length]) length++;
      }
      if (length > toBeat && (length > SHORTEST || at - from <= NEAR)) {
        best = { length, distance: at - from };
        if (length >= Math.min(LONG_ENOUGH_TO_STOP, most)) break;
      }
      // The oldest position shares its slot with the newest.
      if (from === at - WINDOW) break;
      from = this.earlier[from % WINDOW]!;
    }
    return best;
  }
}
