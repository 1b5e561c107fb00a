export const DEPTH = 5;
export const LEAVES = 32;
const HOPELESS = -4;

/**
 * Boosted decision trees, all full and of one depth. Each has its questions in breadth-first order: a question sends a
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

  /** From 0 to 1. Most of a page is plainly not content, and is given up early. */
  chanceOf(row: Float32Array): number {
    const { features, thresholds, leaves } = this;
    let score = 0;
    for (let tree = 0; tree < leaves.length && score > HOPELESS; tree += LEAVES) {
      let at = 1;
      while (at < LEAVES) at = 2 * at + +(row[features[tree + at]!]! > thresholds[tree + at]!);
      score += leaves[tree + at - LEAVES]!;
    }
    return 1 / (1 + Math.exp(-score));
  }
}
