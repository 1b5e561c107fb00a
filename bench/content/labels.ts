import type { PageOutline } from '../../src/spider/html/content/outline.ts';
import { wordsOf } from './pages.ts';

const RUN = 4;

/**
 * For each block, the share of its words that are in the right text. Each word there is claimed once: by long blocks
 * first, and then by the short ones nearest to those, since a few words may match by chance.
 */
export function labelsOf({ tree, blocks, texts }: PageOutline, text: string): Float32Array {
  const right = wordsOf(text);
  const claimed = new Uint8Array(right.length);
  const places = new Map<string, number[]>();
  for (let at = 0; at < right.length; at++) {
    for (let size = 1; size <= RUN && at + size <= right.length; size++) {
      const run = right.slice(at, at + size).join(' ');
      if (!places.get(run)?.push(at)) places.set(run, [at]);
    }
  }
  const textAt = (index: number): string => tree.textAt(index);
  const words = blocks.map(({ firstText, endText }) => wordsOf(texts.slice(firstText, endText).map(textAt).join(' ')));
  const labels = new Float32Array(blocks.length);

  function claim(block: number): void {
    const own = words[block]!;
    const size = Math.min(RUN, own.length);
    const taken: [from: number, to: number][] = [];
    for (let at = 0; size > 0 && at + size <= own.length;) {
      let [start, longest] = [0, 0];
      for (const place of places.get(own.slice(at, at + size).join(' ')) ?? []) {
        let length = 0;
        while (at + length < own.length && own[at + length] === right[place + length] && !claimed[place + length])
          length++;
        if (length > longest) [start, longest] = [place, length];
      }
      if (longest >= size) {
        claimed.fill(1, start, start + longest);
        taken.push([start, start + longest]);
      }
      at += longest >= size ? longest : 1;
    }
    const found = taken.reduce((sum, [from, to]) => sum + to - from, 0) / (own.length || 1);
    if (found < 0.3) for (const [from, to] of taken) claimed.fill(0, from, to);
    else labels[block] = found;
  }

  const isLong = (at: number): boolean => words[at]!.length >= 2 * RUN && blocks[at]!.linked < blocks[at]!.length / 2;
  const all = [...blocks.keys()];
  all
    .filter(isLong)
    .sort((a, b) => words[b]!.length - words[a]!.length)
    .forEach(claim);
  const sure = all.filter((at) => labels[at]! > 0.5);
  const distances = all.map((at) =>
    sure.reduce((least, other) => Math.min(least, Math.abs(other - at)), blocks.length),
  );
  const doubtOf = (at: number): number => distances[at]! / words[at]!.length ** 2;
  all
    .filter((at) => !isLong(at) && words[at]!.length > 0)
    .sort((a, b) => doubtOf(a) - doubtOf(b))
    .forEach(claim);
  return labels;
}
