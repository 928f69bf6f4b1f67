import type { BitReader } from "./bits.js";

const MAX_LENGTH = 15;

/** A complete, canonical Huffman code, as in DEFLATE (RFC 1951, 3.2.2). */
export class PrefixCode {
  /** For each length from 1, its symbols in the order of their words. */
  private readonly symbols: number[][];

  /** Each hexadecimal digit is the length of a symbol's word, or 0 if it has none. */
  constructor(digits: string) {
    const lengths = Array.from(digits, (digit) => parseInt(digit, 16));
    const all = [...lengths.keys()];
    this.symbols = Array.from({ length: MAX_LENGTH }, (_, i) => all.filter((symbol) => lengths[symbol] === i + 1));
  }

  read(input: BitReader): number {
    // Of the bits so far, among the words of their length and the beginnings of longer ones.
    let rank = 0;
    for (const symbols of this.symbols) {
      rank = 2 * rank + input.bit();
      if (rank < symbols.length) return symbols[rank] ?? 0;
      rank -= symbols.length;
    }
    throw new Error("a prefix code is incomplete");
  }
}
