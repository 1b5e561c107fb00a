import { LRUCache } from 'lru-cache';
import type { Backend } from '../../../../backend/ports.ts';
import type { Crawl } from '../../../../engine/crawl/crawls.ts';
import type { StoredItem } from '../../../../engine/parts/parts.ts';
import { imageFrom, useFrom, type ImageFilters, type StoredImage } from '../../../../features/images/index.ts';
import type { ConsoleContext } from '../../context.ts';
import { streamSections } from '../results/items.ts';
import { Memo } from '../results/memo.ts';
import { sectionsAmong, type Sections } from '../results/paging.ts';
import { searchable, wordsOf } from '../results/search.ts';
import { filtered, noUsesRead, type UsesRead } from './filter.ts';

/** A search is answered a part at a time, and all its answers share what is kept here. */
const SEARCHES_KEPT = 6;
const SHA_256 = /^[\da-f]{64}$/;

/** A search makes three passes, so that a match by address need not wait until every caption is read. */
const [BY_ADDRESS, CAPTIONS, BY_CAPTION] = ['1', '2', '3'];

/** What the answers to one search have learnt so far. It only grows, and is JSON. */
interface Learnt {
  /** Which of the words the pages say of each image. */
  wordsByPicture: Record<string, string[]>;
  partsRead: Record<string, true>;
  usesRead?: UsesRead;
  /** The download that stands for each file, by its SHA-256. */
  firsts: Record<string, string>;
  heldBack: Record<string, true>;
}

type Searching = <Result>(
  crawl: Crawl,
  search: string,
  filters: ImageFilters,
  isFirstAnswer: boolean,
  use: (images: ImageSearch) => Promise<Result>,
) => Promise<Result>;

const noCaptions = (): Pick<Learnt, 'wordsByPicture' | 'partsRead' | 'usesRead'> => ({
  wordsByPicture: {},
  partsRead: {},
  usesRead: undefined,
});

/** Lends a search to one answer. A function, whose next answer may come from another process, stores what it learnt. */
export function imageSearches({ engine: { backend }, isFunction }: ConsoleContext): Searching {
  const kept = new LRUCache<string, Learnt>({ max: SEARCHES_KEPT });
  return async (crawl, search, filters, isFirstAnswer, use) => {
    const key = `${crawl.id} ${crawl.epoch} ${crawl.finish?.at} ${JSON.stringify(filters)} ${search}`;
    const memo = isFunction ? new Memo<Learnt>(backend.blobs, crawl, `search ${key}`) : undefined;
    const known = (memo ? await memo.read() : kept.get(key)) ?? { ...noCaptions(), firsts: {}, heldBack: {} };
    const before = memo && JSON.stringify(known);
    const learnt = isFirstAnswer && !crawl.finish ? { ...known, ...noCaptions() } : known;
    if (!memo) kept.set(key, learnt);
    const result = await use(new ImageSearch(backend, learnt));
    if (memo && JSON.stringify(learnt) !== before) await memo.write(learnt);
    return result;
  };
}

/** Searches a crawl's images, and tells which of them are the same file. */
class ImageSearch {
  readonly #backend: Backend;
  readonly #learnt: Learnt;

  constructor(backend: Backend, learnt: Learnt) {
    this.#backend = backend;
    this.#learnt = learnt;
  }

  sectionsOf(crawl: Crawl, search: string, filters: ImageFilters): Sections<StoredItem> {
    const usesRead = (this.#learnt.usesRead ??= noUsesRead());
    return filtered(this.#backend, crawl, this.#withWords(crawl, search), filters, usesRead);
  }

  /** Each word must be in an image's address, its type, or a page's alt text or caption for it. */
  #withWords(crawl: Crawl, search: string): Sections<StoredItem> {
    const words = wordsOf(search.normalize());
    const images = streamSections(this.#backend, crawl, 'images');
    if (words.length === 0) return images;
    const hash = words.join(' ');
    if (SHA_256.test(hash))
      return { ...images, matches: (item) => item.json.includes(hash) && imageFrom(item).sha256 === hash };

    const uses = streamSections(this.#backend, crawl, 'uses');
    const { wordsByPicture } = this.#learnt;
    const captions = new Captions(uses, words, this.#learnt);

    function missingWords(item: StoredItem): string[] {
      const { url, type } = imageFrom(item);
      const own = searchable(`${url} ${type}`);
      return words.filter((word) => !own.includes(word));
    }
    const isCaptioned = (item: StoredItem): boolean => {
      const said = wordsByPicture[imageFrom(item).id];
      return said !== undefined && missingWords(item).every((word) => said.includes(word));
    };
    const byCaption = new Set<StoredItem>();
    return {
      ...images,
      async *sections(from, backwards) {
        for (const pass of sectionsAmong([BY_ADDRESS, CAPTIONS, BY_CAPTION], from?.[0], backwards)) {
          if (pass === BY_CAPTION && !(await captions.holdAnyWord())) continue;
          const start = pass === from?.[0] ? from.slice(1) : undefined;
          for await (const part of (pass === CAPTIONS ? uses : images).sections(start, backwards)) yield pass + part;
        }
      },
      async read(section) {
        const [pass, part] = [section[0], section.slice(1)];
        if (pass === BY_ADDRESS) return images.read(part);
        if (pass === CAPTIONS) return captions.read(part).then(() => []);
        const found = (await images.read(part)).filter((item) => isCaptioned(item) && missingWords(item).length > 0);
        for (const item of found) byCaption.add(item);
        return found;
      },
      matches: (item) => byCaption.has(item) || missingWords(item).length === 0,
    };
  }

  /** Lets each file through once. The first download that it meets stands for the rest, so nothing is read ahead. */
  admits({ id, sha256 }: StoredImage): boolean {
    const { firsts, heldBack } = this.#learnt;
    if ((firsts[sha256] ??= id) !== id) heldBack[id] = true;
    return !heldBack[id];
  }

  /** How many it has held back so far. */
  get repeats(): number {
    return Object.keys(this.#learnt.heldBack).length;
  }
}

/** Finds which of a search's words the pages say of each image. Each part of the `uses` stream is read once. */
class Captions {
  readonly #uses: Sections<StoredItem>;
  readonly #words: string[];
  readonly #learnt: Learnt;

  constructor(uses: Sections<StoredItem>, words: string[], learnt: Learnt) {
    this.#uses = uses;
    this.#words = words;
    this.#learnt = learnt;
  }

  async read(part: string): Promise<void> {
    const { wordsByPicture, partsRead } = this.#learnt;
    if (Object.hasOwn(partsRead, part)) return;
    for (const { picture: image, alt = '', caption = '' } of (await this.#uses.read(part)).map(useFrom)) {
      const [text, known = []] = [searchable(`${alt} ${caption}`), wordsByPicture[image]];
      const found = this.#words.filter((word) => text.includes(word) || known.includes(word));
      if (found.length > 0) wordsByPicture[image] = found;
    }
    partsRead[part] = true;
  }

  /** It reads the parts that are left, which are none unless the search was entered in its middle. */
  async holdAnyWord(): Promise<boolean> {
    for await (const part of this.#uses.sections(undefined, false)) await this.read(part);
    return Object.keys(this.#learnt.wordsByPicture).length > 0;
  }
}
