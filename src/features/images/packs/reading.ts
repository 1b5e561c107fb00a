import type { Backend, Blobs } from '../../../backend/ports.ts';
import { groupBy, once } from '../../../util/collections.ts';
import { DamagedError, phrase, setting } from '../../../util/errors.ts';
import { isRaster } from '../formats/signatures.ts';
import type { ImageRecord, PackPlace } from '../records.ts';
import { placeOf } from './places.ts';

type Storage = Pick<Backend, 'blobs' | 'records'>;

interface PackRange {
  start: number;
  end: number;
  read(): Promise<Buffer | undefined>;
}

/** Reading this many bytes for nothing is quicker than another request. */
const WIDEST_GAP = 256_000;

/** Undefined if the key is in no pack. */
export async function readPacked({ blobs, records }: Storage, key: string): Promise<Buffer | undefined> {
  const place = await placeOf(records, key);
  if (!place) return undefined;
  const bytes = await blobs.getRange(place.pack, place.start, place.length);
  if (bytes?.length === place.length) return bytes;
  throw new DamagedError(`${blobs.locate(place.pack)} is ${bytes ? 'cut short' : 'missing'}.`, {
    hint: phrase`Put it back, or ${bytes ? 'remove it and ' : ''}crawl again with ${setting('revalidate', 'never')}.`,
  });
}

/** The blobs, where `get` finds a packed image under its key too. */
export function withPacks(storage: Storage): Blobs {
  const { blobs } = storage;
  return { ...blobs, get: async (key) => (await blobs.get(key)) ?? readPacked(storage, key) };
}

/** Gives an image the blob that its key names. */
export function putImage(blobs: Blobs, { key, type }: { key: string; type?: string }, bytes: Buffer): Promise<void> {
  return blobs.put(key, bytes, isRaster(bytes) ? type : 'application/octet-stream');
}

/** The same for one that may be packed. It stays in its pack as well. */
export async function unpack(storage: Storage, image: Pick<ImageRecord, 'key' | 'type'>): Promise<void> {
  const { blobs, records } = storage;
  if (!(await placeOf(records, image.key)) || (await blobs.getRange(image.key, 0, 1))) return;
  await putImage(blobs, image, (await readPacked(storage, image.key))!);
}

/**
 * For reading many places, each once and in the order of `inPackOrder`. Neighbours share a request, whose bytes are
 * let go with the last of them. It gives nothing for a place that is gone.
 */
export function placeReader(blobs: Blobs, places: PackPlace[]): (place: PackPlace) => Promise<Buffer | undefined> {
  const unread = new Map<PackPlace, PackRange>();
  for (const [pack, own] of groupBy(places.toSorted(inPackOrder), (place) => place.pack)) {
    let last: PackRange | undefined;
    for (const place of own) {
      const { start, length } = place;
      if (!last || start > last.end + WIDEST_GAP) {
        const range: PackRange = {
          start,
          end: start,
          read: once(() => blobs.getRange(pack, start, range.end - start)),
        };
        last = range;
      }
      last.end = Math.max(last.end, start + length);
      unread.set(place, last);
    }
  }
  return async (place) => {
    const range = unread.get(place)!;
    unread.delete(place);
    const from = place.start - range.start;
    const bytes = (await range.read())?.subarray(from, from + place.length);
    return bytes?.length === place.length ? bytes : undefined;
  };
}

export function inPackOrder(a?: PackPlace, b?: PackPlace): number {
  const [first, second] = [a?.pack ?? '', b?.pack ?? ''];
  return first === second ? (a?.start ?? 0) - (b?.start ?? 0) : first < second ? -1 : 1;
}
