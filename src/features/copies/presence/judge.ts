import type { Backend } from '../../../backend/ports.ts';
import { settingsOf, type Crawl } from '../../../engine/crawl/crawls.ts';
import type { Row } from '../../../engine/ledger/rows.ts';
import { fetchedAtOf } from '../../../engine/parts/parts.ts';
import type { Engine } from '../../../engine/engine.ts';
import { groupBy, once } from '../../../util/collections.ts';
import { DraglineError } from '../../../util/errors.ts';
import { placeReader, READ_FRAME, READ_STYLESHEET, type ImageRecord } from '../../images/index.ts';
import { isPdfUrl, rowsBehind } from '../../images/shown/index.ts';
import { readCatalogueEntry } from '../catalogue/entries.ts';
import { presentMatcher } from '../finds/crawl-matcher.ts';
import { isCopy, isOutgrown, readHits, readUnread } from '../finds/hits.ts';
import type { ReviewedFind } from '../finds/review.ts';
import type { Match } from '../matching/index.ts';
import type { Look } from './looks.ts';
import type { Place } from './places.ts';
import { CrawlResults, isDead } from './results.ts';

const DRAWING = /^image\/(?:svg|x-icon|vnd\.microsoft\.icon)/;

export type Judge = (look: Look, find: ReviewedFind, place: Place) => Promise<boolean>;

/** Says whether all that a look saw has been judged, and none of it is a copy for that find. */
export function judgeOf(engine: Engine, crawl: Crawl): Judge {
  const { backend } = engine;
  const { records } = backend;
  const results = new CrawlResults(backend, crawl.id);
  const matching = once(async () => ({
    hits: groupBy(await readHits(records, crawl.id), (hit) => hit.id),
    unread: new Set((await readUnread(records, crawl.id)).map((url) => url.split('#', 1)[0])),
    isStale: await isOutgrown(records, crawl.id),
  }));
  const rematched = new Map<string, Promise<Match[] | undefined>>();

  /** A match may name the original by an id that it has lost since. */
  async function hasCopy({ original }: ReviewedFind, matches: Match[]): Promise<boolean> {
    for (const { id } of matches.filter(isCopy)) {
      if (((await readCatalogueEntry(backend, id))?.sha256 ?? original.sha256) === original.sha256) return true;
    }
    return false;
  }

  async function isOtherPicture(image: ImageRecord, find: ReviewedFind): Promise<boolean> {
    const { sha256, type, width, cutOff } = image;
    if (!type.startsWith('image/') || find.dismissedFiles.includes(sha256)) return true;
    if (cutOff || find.copies.some((copy) => copy.sha256 === sha256)) return false;
    if (width === undefined) return DRAWING.test(type);
    if (!(await matching()).isStale) return true;
    // The catalogue has gained pictures since, and the original may be one of them.
    if (!rematched.has(sha256)) rematched.set(sha256, matchAgain(backend, image));
    const matches = await rematched.get(sha256);
    return matches !== undefined && !(await hasCopy(find, matches));
  }

  async function isClear(row: Row | undefined, find: ReviewedFind, place: Place): Promise<boolean> {
    if (!row || row.state === 'pending') return false;
    if (isDead(row) || row.reason === 'removed') return true;
    const { request, reason, notes } = row;
    const addresses = [request.url, ...(request.redirects ?? [])];
    const known = [...place.addresses, ...(place.page?.through ?? []).map(({ url }) => url)];
    const heldCopy = addresses.some((address) => known.includes(address));
    if (reason === 'image-too-small' || reason === 'image-type') return !heldCopy && !notes?.large;

    const { unread } = await matching();
    if (row.state !== 'done' || notes?.unread || addresses.some((address) => unread.has(address))) return false;
    const images = await results.imagesOf(row);
    if (!images) return false;
    if (heldCopy) {
      const isCarrier =
        request.callback === READ_STYLESHEET || request.callback === READ_FRAME || isPdfUrl(request.url);
      if (fetchedAtOf(row) <= place.lastSeen || (images.length === 0 && (!isCarrier || notes?.standIn))) return false;
    }
    for (const image of images) if (!(await isOtherPicture(image, find))) return false;
    return true;
  }

  return async ({ url, pictures, followUp }, find, place) => {
    if (!pictures) return true;
    const behind = followUp && (await rowsBehind(followUp, { engine, crawl, settings: settingsOf(crawl) }));
    const keys = [...pictures, ...(behind?.rows ?? [])];
    const { hits, unread } = await matching();
    const own = [...keys.map(({ id }) => id), ...(behind?.inline ?? [])].flatMap((id) => hits.get(id) ?? []);
    const matches = own.flatMap((hit) => (find.dismissedFiles.includes(hit.download.sha256) ? [] : hit.matches));
    // A picture that is written into the page is unread under the page's address.
    if (unread.has(url) || (await hasCopy(find, matches))) return false;
    for (const row of await results.rowsAt(keys)) if (!(await isClear(row, find, place))) return false;
    return true;
  };
}

/** Undefined if its bytes were not kept, or cannot be read. */
async function matchAgain(backend: Backend, { key, packed }: ImageRecord): Promise<Match[] | undefined> {
  const bytes = (packed && (await placeReader(backend.blobs, [packed])(packed))) ?? (await backend.blobs.get(key));
  const matcher = bytes && (await presentMatcher(backend));
  return matcher
    ?.match(bytes!)
    .catch((error: unknown) => (error instanceof DraglineError ? Promise.reject(error) : undefined));
}
