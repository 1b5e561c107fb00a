import pMap from 'p-map';
import type { Backend } from '../../../backend/ports.ts';
import { settingsOf, type Crawl } from '../../../engine/crawl/crawls.ts';
import type { Engine } from '../../../engine/engine.ts';
import { groupBy } from '../../../util/collections.ts';
import { DraglineError, messageOf } from '../../../util/errors.ts';
import {
  ImageError,
  inPackOrder,
  placeReader,
  putImage,
  waitingFolderOf,
  waitingKeyOf,
  type PackPlace,
  type StoredImage,
} from '../../images/index.ts';
import { currentVersion, openMatcher, type Match, type Matcher } from '../matching/index.ts';
import { noteCleared, readCleared } from './cleared.ts';
import { downloadOf } from './evidence.ts';
import { copiesAmong, isCopy, noteUnread, writeHits, type Hit } from './hits.ts';

/** With no catalogue, images are only moved. */
const MOVES_AT_ONCE = 4;

/** A large catalogue takes seconds to load, so all of a process's crawls and rounds share it until it changes. */
const loaded = new WeakMap<Backend, { version: string | undefined; matcher: Promise<Matcher | undefined> }>();

/** Undefined if the catalogue is empty. */
export async function presentMatcher(backend: Backend): Promise<Matcher | undefined> {
  const version = await currentVersion(backend);
  const known = loaded.get(backend);
  if (known && known.version === version) return known.matcher;
  const matcher = openMatcher(backend);
  loaded.set(backend, { version, matcher });
  matcher.catch(() => loaded.delete(backend));
  return matcher;
}

/** Matches a crawl's images, notes the hits, and keeps or drops the bytes that were waiting for that. */
export class CrawlMatcher {
  readonly #engine: Engine;
  readonly #crawl: string;
  readonly #matcher: Matcher | undefined;
  readonly #keepsAll: boolean;
  readonly #atOnce: number;

  constructor(engine: Engine, crawl: Crawl, matcher: Matcher | undefined) {
    this.#engine = engine;
    this.#crawl = crawl.id;
    this.#matcher = matcher;
    this.#keepsAll = settingsOf(crawl).keepImages === 'all';
    this.#atOnce = matcher?.atOnce ?? MOVES_AT_ONCE;
  }

  /** It gives similar shots too, but notes only copies. Can be repeated. Once `signal` aborts, it leaves the rest as they are. */
  async match(downloads: StoredImage[], signal?: AbortSignal): Promise<Hit[]> {
    const { records, blobs } = this.#engine.backend;
    const images = downloads.filter(({ type }) => type.startsWith('image/'));
    const groups = [...groupBy(images, ({ sha256 }) => sha256).values()];
    const places = groups.flatMap(([image]) => image!.packed ?? []);
    const version = this.#matcher?.version;
    const known = version === undefined ? new Set(places) : await readCleared(records, version, places);
    const read = placeReader(
      blobs,
      places.filter((place) => !known.has(place)),
    );
    const cleared: PackPlace[] = [];

    const judge = async (image: StoredImage): Promise<Match[]> => {
      const { packed } = image;
      if (signal?.aborted || (packed && known.has(packed))) return [];
      const bytes = packed && (await read(packed));
      if (!bytes) return this.#judge(image);
      const matches = await this.#match(image, async () => {
        const found = await this.#matcher!.matchAfresh(bytes);
        if (found.length === 0) cleared.push(packed);
        return found;
      });
      // Evidence names a file.
      if (matches?.length) await putImage(blobs, image, bytes);
      return matches ?? [];
    };
    const siftSame = async (same: StoredImage[]): Promise<Hit[]> => {
      const matches = await judge(same[0]!);
      return matches.length === 0 ? [] : same.map((one) => ({ id: one.id, download: downloadOf(one), matches }));
    };
    groups.sort(([a], [b]) => inPackOrder(a!.packed, b!.packed));
    const hits = (await pMap(groups, siftSame, { concurrency: this.#atOnce })).flat();
    await writeHits(records, this.#crawl, copiesAmong(hits));
    if (version !== undefined) await noteCleared(records, version, cleared);
    return hits;
  }

  /** A worker that died may have left bytes that no record names. They are judged too, in case one is about to. */
  async sweep(): Promise<void> {
    const folder = waitingFolderOf(this.#crawl);
    const keys: string[] = [];
    for await (const key of this.#engine.backend.blobs.list(folder)) keys.push(key.slice(folder.length));
    await pMap(keys, (key) => this.#judge({ key, url: key }), { concurrency: this.#atOnce });
  }

  async #judge(image: Pick<StoredImage, 'key' | 'url'> & Partial<StoredImage>): Promise<Match[]> {
    const { blobs } = this.#engine.backend;
    const { key, thumbnailKey } = image;
    const stored = this.#keepsAll ? await blobs.get(key) : undefined;
    const waiting = stored ? undefined : await blobs.get(waitingKeyOf(this.#crawl, key));
    // Bytes that have left the waiting folder are in the shared one if they matched.
    const bytes = stored ?? waiting ?? (await blobs.get(key));
    if (!bytes && image.packed) await noteUnread(this.#engine.backend.records, this.#crawl, image.url);
    const matches = bytes && (await this.#match(image, async () => this.#matcher?.match(bytes)));
    if (waiting) {
      const isKept = this.#keepsAll || !matches || matches.some(isCopy);
      if (isKept) await putImage(blobs, image, waiting);
      if (thumbnailKey) await this.#releaseThumbnail(thumbnailKey, isKept);
      await blobs.delete(waitingKeyOf(this.#crawl, key));
    }
    return matches ?? [];
  }

  async #releaseThumbnail(key: string, isKept: boolean): Promise<void> {
    const { blobs } = this.#engine.backend;
    const thumbnail = isKept && (await blobs.get(waitingKeyOf(this.#crawl, key)));
    if (thumbnail) await blobs.put(key, thumbnail, 'image/jpeg');
    await blobs.delete(waitingKeyOf(this.#crawl, key));
  }

  /** Undefined if there is no telling, and such an image is kept. */
  async #match(
    { url, width }: Pick<StoredImage, 'url' | 'width'>,
    work: () => Promise<Match[] | undefined>,
  ): Promise<Match[] | undefined> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof DraglineError) throw error;
      // The crawl's coverage tells already of a picture whose size it could not read.
      if (width !== undefined) await noteUnread(this.#engine.backend.records, this.#crawl, url);
      if (error instanceof ImageError) return [];
      const message = `It could not be matched: ${messageOf(error)}`;
      this.#engine.log({ level: 'warn', crawl: this.#crawl, url, message });
      return undefined;
    }
  }
}
