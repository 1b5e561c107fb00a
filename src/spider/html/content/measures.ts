// Sums and look-up tables over an outline. Each is made in one pass, so that no question about a block needs another.
import type { Box } from './box.ts';
import { hashed } from './names.ts';
import type { PageOutline } from './outline.ts';
import type { TextBlock } from './text-block.ts';

export const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

export const holds = ({ from, to }: Box, block: number): boolean => from <= block && block < to;

/** By how many blocks one is before a box (negative) or after it. */
export const placeAgainst = (at: number, { from, to }: Box): number =>
  Math.min(at - from, 0) + Math.max(at - to + 1, 0);

/** Running totals of a measure of the blocks, which give its sum over any box or range at once. */
export class RunningSums {
  readonly #sums: Float64Array;

  constructor(blocks: TextBlock[], measure: (block: TextBlock, at: number) => number) {
    const sums = (this.#sums = new Float64Array(blocks.length + 1));
    for (let at = 0; at < blocks.length; at++) sums[at + 1] = sums[at]! + measure(blocks[at]!, at);
  }

  get all(): number {
    return this.#sums[this.#sums.length - 1]!;
  }

  at(block: number): number {
    return this.#sums[block + 1]! - this.#sums[block]!;
  }

  between(from: number, to: number): number {
    return this.#sums[Math.min(to, this.#sums.length - 1)]! - this.#sums[Math.max(from, 0)]!;
  }

  in({ from, to }: Box): number {
    return this.#sums[to]! - this.#sums[from]!;
  }

  shareIn(box: Box): number {
    return this.in(box) / (this.all || 1);
  }

  shareBefore(block: number): number {
    return this.#sums[block]! / (this.all || 1);
  }
}

/** For each box, its own kinds and those of the boxes around it, counting only the boxes that pass the test. */
export function inheritedKinds(boxes: Box[], counts: (box: Box) => boolean): Int32Array {
  const kinds = new Int32Array(boxes.length);
  for (let at = 0; at < boxes.length; at++) {
    const box = boxes[at]!;
    const inherited = box.parent ? kinds[box.parent.at]! : 0;
    kinds[at] = (box.kinds & ~inherited) !== 0 && counts(box) ? inherited | box.kinds : inherited;
  }
  return kinds;
}

/** For each box, the nearest around it that holds more blocks, since wrappers with one child say nothing. */
export function widerBoxes(boxes: Box[]): Box[] {
  const wider = boxes.slice();
  for (let at = 1; at < boxes.length; at++) {
    const { parent, from, to } = boxes[at]!;
    wider[at] = parent!.to - parent!.from > to - from ? parent! : wider[parent!.at]!;
  }
  return wider;
}

/** For each box, the nearest that passes the test, beginning with itself. The outermost box passes any test. */
export function nearestBoxes(boxes: Box[], test: (box: Box) => boolean): Box[] {
  const nearest = boxes.slice();
  for (let at = 1; at < boxes.length; at++) if (!test(boxes[at]!)) nearest[at] = nearest[boxes[at]!.parent!.at]!;
  return nearest;
}

/** Adds each box's number to those of the boxes around it. */
export function addUpwards(boxes: Box[], numbers: Int32Array): void {
  for (let at = boxes.length - 1; at > 0; at--) numbers[boxes[at]!.parent!.at]! += numbers[at]!;
}

/** For each block, the place of the first that has the same key. */
export function groupsOf(blocks: TextBlock[], keyOf: (block: TextBlock) => number): Int32Array {
  const first = new Map<number, number>();
  const groups = new Int32Array(blocks.length);
  for (let at = 0; at < blocks.length; at++) {
    const key = keyOf(blocks[at]!);
    if ((groups[at] = first.get(key) ?? at) === at) first.set(key, at);
  }
  return groups;
}

export function sumsBy(groups: Int32Array, measure: RunningSums): Float64Array {
  const sums = new Float64Array(groups.length);
  for (let at = 0; at < groups.length; at++) sums[groups[at]!]! += measure.at(at);
  return sums;
}

/** The box that most of a measure is near to: it counts in full for a block's container, and less for those above. */
export function densestBox({ boxes, blocks }: PageOutline, wider: Box[], measure: RunningSums): Box {
  const scores = new Float64Array(boxes.length);
  let best = 0;
  for (let at = 0; at < blocks.length; at++) {
    const amount = measure.at(at);
    for (let level = 1, box = blocks[at]!.box.at; level <= 3 && amount > 0; level++) {
      box = wider[box]!.at;
      if ((scores[box]! += amount / level) > scores[best]!) best = box;
    }
  }
  return boxes[best]!;
}

/** For each box, the innermost card, post or row around it: a box of several blocks, which has siblings of its shape. */
export function recordsOf(boxes: Box[]): { records: Box[]; siblingsOf: (box: Box) => number } {
  const keyOf = ({ parent, shape }: Box): number => hashed(parent?.at ?? 0, shape);
  const counts = tally(boxes, keyOf);
  const siblingsOf = (box: Box): number => counts.get(keyOf(box))!;
  const isRecord = (box: Box): boolean =>
    box.to - box.from > 1 && box.name !== 'ul' && box.name !== 'ol' && siblingsOf(box) > 2;
  return { records: nearestBoxes(boxes, isRecord), siblingsOf };
}

/** How many of the boxes of several blocks have each key. */
export function tally(boxes: Box[], keyOf: (box: Box) => number): Map<number, number> {
  const counts = new Map<number, number>();
  for (let at = 0; at < boxes.length; at++) {
    if (boxes[at]!.to - boxes[at]!.from < 2) continue;
    const key = keyOf(boxes[at]!);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}
