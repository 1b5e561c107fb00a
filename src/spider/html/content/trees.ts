export const DEPTH = 5;
export const LEAVES = 32;
const SETTLED = 3.5;

/**
 * An even number of boosted decision trees, all full and of one depth. Each has its questions in breadth-first order: a question sends a
 * row to the right if its feature is above the threshold.
 */
export class Trees {
  readonly features: Uint8Array;
  readonly thresholds: Float32Array;
  readonly leaves: Float32Array;

  /** Each list has `LEAVES` entries for a tree. The first feature and threshold of each are unused. */
  constructor(features: ArrayLike<number>, thresholds: ArrayLike<number>, leaves: ArrayLike<number>) {
    this.features = Uint8Array.from(features);
    this.thresholds = Float32Array.from(thresholds);
    this.leaves = Float32Array.from(leaves);
  }

  /** Reads what `toString` gives. */
  static parse(text: string): Trees {
    const [features, thresholds, leaves] = text.split(';').map((list) => list.split(',').map(Number));
    return new Trees(features!, thresholds!, leaves!);
  }

  toString(): string {
    const short = (value: number): string => String(Number(value.toPrecision(4))).replace(/^(-?)0\b/, '$1');
    return [this.features, this.thresholds, this.leaves].map((list) => Array.from(list, short).join(',')).join(';');
  }

  /** From 0 to 1. Most of a page is plainly content or plainly not, and is settled early. */
  chanceOf(row: Float32Array): number {
    const { features, thresholds, leaves } = this;
    let score = 0;
    // Each step waits for the one before it in its tree, so the processor gains from having two trees in hand.
    for (let one = 0; one < leaves.length && Math.abs(score) < SETTLED; one += 2 * LEAVES) {
      const other = one + LEAVES;
      let inOne = 1;
      let inOther = 1;
      for (let level = 0; level < DEPTH; level++) {
        inOne = 2 * inOne + +(row[features[one + inOne]!]! > thresholds[one + inOne]!);
        inOther = 2 * inOther + +(row[features[other + inOther]!]! > thresholds[other + inOther]!);
      }
      score += leaves[one + inOne - LEAVES]! + leaves[other + inOther - LEAVES]!;
    }
    return 1 / (1 + Math.exp(-score));
  }
}
