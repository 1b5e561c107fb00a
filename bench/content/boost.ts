// Gradient boosting for the logistic loss, on features cut into bins.
import { DEPTH, LEAVES, Trees } from '../../src/spider/html/content/trees.ts';

export interface Example {
  row: Float32Array;
  label: number;
  weight: number;
}

const BINS = 32;
const RATE = 0.11;
const FEATURE_SHARE = 0.15;
const EXAMPLE_SHARE = 0.6;
// The weights of a page's examples add up to about 1, so these three are in pages.
const SMOOTHING = 0.7;
const LEAST_LEAF = 0.08;
const LEAST_WEIGHT = 0.003;

function seeded(seed: number): () => number {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** Keeps the heavy examples, and a sample of the light ones that weighs what they all did. */
function thinned(examples: Example[], least: number, random: () => number): Example[] {
  return examples
    .filter(({ weight }) => weight > least * random())
    .map((one) => ({ ...one, weight: Math.max(one.weight, least) }));
}

function cutsOf(examples: Example[], feature: number): number[] {
  const values = new Float32Array(2000)
    .map((_, at) => examples[Math.floor((at * examples.length) / 2000)]!.row[feature]!)
    .sort();
  const distinct = [...new Set(values)];
  const quantiles = (list: ArrayLike<number>, count: number): number[] =>
    Array.from({ length: count }, (_, at) => list[Math.floor((at * list.length) / count)]!);
  // Rounded, so that they are short to write.
  const cuts = [...quantiles(values, BINS / 2), ...quantiles(distinct, BINS / 2 - 1)].map((cut) =>
    Math.fround(Number(cut.toPrecision(2))),
  );
  return [...new Set(cuts)].sort((a, b) => a - b);
}

export function boost(all: Example[], width: number, count: number): Trees {
  const random = seeded(1);
  const examples = thinned(all, LEAST_WEIGHT, random);
  const size = examples.length;
  const cuts = Array.from({ length: width }, (_, feature) => cutsOf(examples, feature));
  const columns = cuts.map(() => new Uint8Array(size));
  examples.forEach(({ row }, at) => {
    for (let feature = 0; feature < width; feature++) {
      const own = cuts[feature]!;
      let bin = 0;
      while (bin < own.length && row[feature]! > own[bin]!) bin++;
      columns[feature]![at] = bin;
    }
  });
  const trees = new Trees(
    ...([0, 0, 0].map(() => new Float32Array(count * LEAVES)) as [Float32Array, Float32Array, Float32Array]),
  );
  const scores = new Float32Array(size);
  const [slopes, curves] = [new Float32Array(size), new Float32Array(size)];
  const places = new Uint8Array(size);
  const sums = new Float64Array(LEAVES * BINS * 2);
  const worth = (slope: number, curve: number): number => slope ** 2 / (curve + SMOOTHING);

  for (let tree = 0; tree < count * LEAVES; tree += LEAVES) {
    const drawn: number[] = [];
    for (let at = 0; at < size; at++) {
      const { label, weight } = examples[at]!;
      const chance = 1 / (1 + Math.exp(-scores[at]!));
      slopes[at] = weight * (label - chance);
      curves[at] = weight * chance * (1 - chance);
      if (random() < EXAMPLE_SHARE) drawn.push(at);
    }
    places.fill(1);
    for (let level = 0; level < DEPTH; level++) {
      const first = 2 ** level;
      const best = Array.from({ length: first }, () => ({ gain: 0, feature: 0, bin: BINS }));
      for (let feature = 0; feature < width; feature++) {
        if (random() > FEATURE_SHARE) continue;
        const column = columns[feature]!;
        sums.fill(0);
        for (let next = 0; next < drawn.length; next++) {
          const at = drawn[next]!;
          const slot = (places[at]! * BINS + column[at]!) * 2;
          sums[slot]! += slopes[at]!;
          sums[slot + 1]! += curves[at]!;
        }
        best.forEach((split, node) => {
          const start = (first + node) * BINS * 2;
          let [slope, curve, leftSlope, leftCurve] = [0, 0, 0, 0];
          for (let bin = 0; bin < BINS; bin++) {
            slope += sums[start + 2 * bin]!;
            curve += sums[start + 2 * bin + 1]!;
          }
          for (let bin = 0; bin < cuts[feature]!.length; bin++) {
            leftSlope += sums[start + 2 * bin]!;
            leftCurve += sums[start + 2 * bin + 1]!;
            if (Math.min(leftCurve, curve - leftCurve) < LEAST_LEAF) continue;
            const gain =
              worth(leftSlope, leftCurve) + worth(slope - leftSlope, curve - leftCurve) - worth(slope, curve);
            if (gain > split.gain) Object.assign(split, { gain, feature, bin });
          }
        });
      }
      best.forEach(({ feature, bin }, node) => {
        trees.features[tree + first + node] = feature;
        // With no split, feature 0 sends every row to the left, since it is never above 1.
        trees.thresholds[tree + first + node] = cuts[feature]![bin] ?? 1;
      });
      for (let at = 0; at < size; at++) {
        const { feature, bin } = best[places[at]! - first]!;
        places[at] = 2 * places[at]! + Number(columns[feature]![at]! > bin);
      }
    }
    sums.fill(0);
    for (let at = 0; at < size; at++) {
      sums[2 * places[at]!]! += slopes[at]!;
      sums[2 * places[at]! + 1]! += curves[at]!;
    }
    for (let leaf = LEAVES; leaf < 2 * LEAVES; leaf++) {
      trees.leaves[tree + leaf - LEAVES] = Number(
        ((RATE * sums[2 * leaf]!) / (sums[2 * leaf + 1]! + SMOOTHING)).toFixed(3),
      );
    }
    for (let at = 0; at < size; at++) scores[at]! += trees.leaves[tree + places[at]! - LEAVES]!;
  }
  return trees;
}
