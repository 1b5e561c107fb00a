// Compares an image with the catalogue, and says which originals it shows and where.
import { totalmem } from 'node:os';
import { LRUCache } from 'lru-cache';
import type { Blobs } from '../../../backend/ports.ts';
import { BackendError } from '../../../util/errors.ts';
import { decodeFrames, ImageError } from '../../images/index.ts';
import { carryOver, type CarryOverOptions } from '../catalogue/carry-over.ts';
import { readHead, versionOf } from '../catalogue/head.ts';
import { hasImages, type CatalogueStorage } from '../catalogue/log.ts';
import { readPreview, unusablePreview } from '../catalogue/previews.ts';
import type { Match } from './likeness.ts';
import { Pyramid } from './pyramid.ts';
import { ranked } from './ranking.ts';
import { remembering } from './remembered.ts';
import { describeFound, search, sideToDecode } from './search.ts';
import { MOST_CANDIDATES } from './shard.ts';
import { Shards } from './shards.ts';

export type { Match };

export interface Matcher {
  /** Changes whenever the catalogue's images do, but not with their licences. */
  version: string;
  /** The catalogue does not fit in memory, so a part of it is read again for each batch. */
  isStreamed: boolean;
  /** How many images to give it at a time. */
  atOnce: number;
  /** Copies first, and the surest first. Throws PictureError if the bytes cannot be decoded. */
  match: (bytes: Uint8Array) => Promise<Match[]>;
  /** The same, for a caller that remembers the results itself. */
  matchAfresh: (bytes: Uint8Array) => Promise<Match[]>;
}

export interface MatcherOptions extends Pick<CarryOverOptions, 'log'> {
  /** How much of the index to hold. By default, half of the process's memory. */
  memoryBytes?: number;
}

const MEMORY = processMemory();
const AT_ONCE = 4;
/** An image takes about 12 MB while it waits for a streamed index, and a batch may have an eighth of the memory. */
const BATCH = Math.max(2 * AT_ONCE, Math.min(Math.floor(MEMORY / 8 / 12e6), 256));
/** An original takes about 3 MB. */
const ORIGINALS_BYTES = Math.min(Math.floor(MEMORY / 20), 150e6);
/** A copy this sure is not looked for in an animation's later frames. */
const SURE = 0.9;

/** What `openMatcher` would give as the version now. It costs one read, so a long-lived matcher can be checked. */
export async function currentVersion({ records }: CatalogueStorage): Promise<string | undefined> {
  const head = await readHead(records);
  return head && versionOf(head);
}

/**
 * Undefined if the catalogue is empty. An old catalogue is carried over first. The matcher knows the catalogue as it
 * was when it was opened.
 */
export async function openMatcher(
  storage: CatalogueStorage,
  { memoryBytes = MEMORY / 2, log }: MatcherOptions = {},
): Promise<Matcher | undefined> {
  const { records, blobs } = storage;
  await carryOver(storage, { log });
  const head = await readHead(records);
  if (!head || !(await hasImages(blobs, head.segments))) return undefined;
  const version = versionOf(head);
  const shards = new Shards(blobs, head.segments, memoryBytes);
  const originals = new LRUCache<string, Pyramid>({
    maxSize: ORIGINALS_BYTES,
    sizeCalculation: ({ rgb, levels }) => levels.reduce((sum, { values }) => sum + values.byteLength, rgb.byteLength),
    ignoreFetchAbort: true,
    fetchMethod: (sha256) => originalFrom(blobs, sha256),
  });
  const matchAfresh: Matcher['match'] = (bytes) => find(bytes, shards, (sha256) => originals.forceFetch(sha256));
  return {
    version,
    isStreamed: shards.isStreamed,
    atOnce: shards.isStreamed ? BATCH : AT_ONCE,
    match: remembering(records, version, matchAfresh),
    matchAfresh,
  };
}

/** Of an animation, it gives each original's best frame. */
async function find(
  bytes: Uint8Array,
  shards: Shards,
  originalOf: (sha256: string) => Promise<Pyramid>,
): Promise<Match[]> {
  const best = new Map<string, Match>();
  const isSettled = (match?: Match): boolean => match?.verdict === 'copy' && match.confidence >= SURE;
  for (const { frame, ...pixels } of await decodeFrames(bytes, sideToDecode)) {
    const found = describeFound(pixels);
    if (!found) continue;
    const candidates = ranked(await shards.candidatesFor(found.probes), MOST_CANDIDATES);
    const unsettled = candidates.filter(({ id }) => !isSettled(best.get(id)));
    for (const match of await search(found.image, unsettled, originalOf)) {
      const known = best.get(match.id);
      if (!known || betterFirst(match, known) < 0)
        best.set(match.id, frame === undefined ? match : { ...match, frame });
    }
  }
  return [...best.values()].sort(betterFirst);
}

function betterFirst(a: Match, b: Match): number {
  return Number(b.verdict === 'copy') - Number(a.verdict === 'copy') || b.confidence - a.confidence;
}

async function originalFrom(blobs: Blobs, sha256: string): Promise<Pyramid> {
  try {
    return new Pyramid(await readPreview(blobs, sha256));
  } catch (cause) {
    // The image that is being matched is not to blame.
    throw cause instanceof ImageError ? new BackendError(unusablePreview(blobs, sha256), { cause }) : cause;
  }
}

function processMemory(): number {
  const ofFunction = Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) * 2 ** 20;
  return Math.min(ofFunction || Infinity, process.constrainedMemory() || Infinity, totalmem());
}
