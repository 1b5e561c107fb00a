import { LRUCache } from 'lru-cache';
import { freshId, type Engine } from '../../../engine/engine.ts';
import { once } from '../../../util/collections.ts';
import type { PackPlace } from '../records.ts';
import { PACKS_FOLDER, placeOf, writePlaces } from './places.ts';

/** Its PUT then costs a fortieth of keeping it for a month. */
const PACK_BYTES = 8_000_000;
/** One is filled while the other is stored. */
const PACKS_IN_MEMORY = 2;
const IMAGES_IN_A_PACK = 1000;
/** For a larger image, the PUT is a small part of the cost. */
export const LARGEST_PACKED_BYTES = PACK_BYTES / 4;

interface Pack {
  key: string;
  bytes: Buffer;
  length: number;
  /** By the images' keys. */
  places: Map<string, PackPlace>;
  store(): Promise<void>;
}

/** Gathers one crawl's images into packs. A place that it gives holds only once `flush` has resolved. */
export class Packer {
  readonly #engine: Engine;
  /** A pack leaves only when it is safe, so that after a failure no flush can succeed without it. */
  readonly #unstored = new Set<Pack>();
  /** Someone may have removed a pack, whose images must then be stored again. */
  readonly #isStored: LRUCache<string, boolean>;
  #open: Pack | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
    const fetchMethod = async (pack: string): Promise<boolean> =>
      Boolean(await engine.backend.blobs.getRange(pack, 0, 1));
    this.#isStored = new LRUCache({ max: 1000, ttl: 600_000, ignoreFetchAbort: true, fetchMethod });
  }

  /** Bytes that any crawl has packed before are not packed again. */
  async add(key: string, bytes: Buffer): Promise<PackPlace> {
    const known = this.#unstoredPlaceOf(key) ?? (await this.#storedPlaceOf(key));
    if (known) return known;
    while (!this.#hasRoomFor(bytes.length)) await this.flush();
    return this.#unstoredPlaceOf(key) ?? append((this.#open ??= this.#begin()), key, bytes);
  }

  async flush(): Promise<void> {
    this.#open = undefined;
    await Promise.all(Array.from(this.#unstored, (pack) => pack.store()));
  }

  #hasRoomFor(bytes: number): boolean {
    if (!this.#open) return this.#unstored.size < PACKS_IN_MEMORY;
    return this.#open.length + bytes <= PACK_BYTES && this.#open.places.size < IMAGES_IN_A_PACK;
  }

  #unstoredPlaceOf(key: string): PackPlace | undefined {
    return [...this.#unstored].find(({ places }) => places.has(key))?.places.get(key);
  }

  async #storedPlaceOf(key: string): Promise<PackPlace | undefined> {
    const place = await placeOf(this.#engine.backend.records, key);
    return place && (await this.#isStored.fetch(place.pack)) ? place : undefined;
  }

  #begin(): Pack {
    const { backend, clock } = this.#engine;
    const pack: Pack = {
      key: `${PACKS_FOLDER}${clock.now()}-${freshId(this.#engine)}.pack`,
      bytes: Buffer.allocUnsafeSlow(PACK_BYTES),
      length: 0,
      places: new Map(),
      store: once(async () => {
        await backend.blobs.put(pack.key, pack.bytes.subarray(0, pack.length), 'application/octet-stream');
        await writePlaces(backend.records, pack.places);
        this.#unstored.delete(pack);
      }),
    };
    this.#unstored.add(pack);
    return pack;
  }
}

function append(pack: Pack, key: string, bytes: Buffer): PackPlace {
  const place = { pack: pack.key, start: pack.length, length: bytes.length };
  pack.length += bytes.copy(pack.bytes, pack.length);
  pack.places.set(key, place);
  return place;
}
