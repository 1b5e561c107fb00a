import { pMapIterable } from 'p-map';
import type { Blobs } from '../../../backend/ports.ts';
import { groupOnDisk } from '../../../util/disk-sort.ts';
import { measure } from '../store/examine.ts';
import { betterOf } from './captions.ts';
import type { ManifestEntry, RankedEntry } from './entries.ts';
import { unlessAtFault } from './samples.ts';

/** Hashes this close share a quarter, give or take one bit. */
const MAX_DISTANCE = 7;
const QUARTERS = [0, 1, 2, 3];
const FLIPS = [0, ...Array.from({ length: 16 }, (_, bit) => 1 << bit)];
/** An image with so few bits set is nearly flat, and its hash says nothing. */
const FEWEST_BITS = 16;
const AT_ONCE = 8;

/**
 * Keeps the largest of the images that look alike, with the best of their captions. It remembers only the hashes of
 * those that it keeps.
 */
export async function* withoutNearDuplicates(
  blobs: Blobs,
  entries: AsyncIterable<RankedEntry>,
  onDropped: () => void,
): AsyncIterable<RankedEntry> {
  const kept = new Hashes();
  const inOrder = (amount: number): string => String(amount).padStart(13, '0');
  const largestFirst = ({ entry: { width = 0, height = 0, bytes, sha256 } }: RankedEntry): string =>
    inOrder(1e12 - width * height) + inOrder(1e12 - bytes) + sha256;
  const hashed = pMapIterable(entries, async (one) => ({ ...one, entry: await withHash(blobs, one.entry) }), {
    concurrency: AT_ONCE,
  });

  /** Each under the number of the image that is kept for it. Of one that is dropped, only the caption goes on. */
  async function* numbered(): AsyncIterable<Partial<RankedEntry> & { number: number }> {
    let count = 0;
    for await (const [{ entry, caption }] of groupOnDisk(hashed, largestFirst)) {
      const alike = entry.phash === undefined ? undefined : kept.findOrAdd(entry.phash, count);
      if (alike !== undefined) onDropped();
      yield alike === undefined ? { number: count++, entry, caption } : { number: alike, caption };
    }
  }
  for await (const group of groupOnDisk(numbered(), ({ number }) => inOrder(number))) {
    const caption = group.map((one) => one.caption).reduce(betterOf);
    yield { entry: { ...group[0].entry!, caption: caption?.text }, caption };
  }
}

/** A worker with no decoder leaves most formats without one. */
async function withHash(blobs: Blobs, entry: ManifestEntry): Promise<ManifestEntry> {
  const bytes = entry.phash === undefined && entry.type.startsWith('image/') && (await blobs.get(entry.file));
  return bytes ? { ...entry, ...((await unlessAtFault(measure(bytes))) as Partial<ManifestEntry>) } : entry;
}

class Hashes {
  /** By a quarter and its place: the two halves and the number of each hash that has it. */
  readonly #buckets = new Map<number, number[]>();

  /** The number of the nearest hash that is close enough. If there is none, this one is added under `number`. */
  findOrAdd(hash: string, number: number): number | undefined {
    const part = (start: number, length: number): number => Number.parseInt(hash.slice(start, start + length), 16) | 0;
    const [high, low] = [part(0, 8), part(8, 8)];
    if (bitsIn(high) + bitsIn(low) < FEWEST_BITS) return undefined;
    const keys = QUARTERS.map((place) => (place << 16) | part(4 * place, 4));
    let [nearest, least]: [number | undefined, number] = [undefined, MAX_DISTANCE + 1];
    for (const key of keys) {
      for (const flip of FLIPS) {
        const bucket = this.#buckets.get(key ^ flip) ?? [];
        for (let at = 0; at < bucket.length; at += 3) {
          const distance = bitsIn(bucket[at]! ^ high) + bitsIn(bucket[at + 1]! ^ low);
          if (distance < least) [nearest, least] = [bucket[at + 2], distance];
        }
      }
    }
    if (nearest !== undefined) return nearest;
    for (const key of keys)
      if (!this.#buckets.get(key)?.push(high, low, number)) this.#buckets.set(key, [high, low, number]);
    return undefined;
  }
}

function bitsIn(word: number): number {
  let count = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) count++;
  return count;
}
