// Writes a crawl's items to files and databases, and says what a crawl that is not sound may write over.
import type { Backend, Records } from '../backend/ports.ts';
import { readStatistics } from '../engine/crawl/counters.ts';
import { changeCrawl, isOpen, type Crawl, type SinkSpec } from '../engine/crawl/crawls.ts';
import type { Engine } from '../engine/engine.ts';
import { doubtAbout, doubtAboutReplacing, isBreached, leavesTooFew } from '../engine/keeper/verdict.ts';
import { noteComplete } from '../engine/parts/consumers.ts';
import { readOutdated } from '../engine/parts/incomplete.ts';
import { readUniqueItems } from '../engine/parts/unique.ts';
import {
  addRejected,
  connect,
  NONE_REJECTED,
  noteOutcome,
  noteRejected,
  readOutcome,
  sinkName,
  tableOf,
  takeBack,
  writeTo,
  type Rejected,
  type SinkOutcome,
} from '../io/databases/delivery.ts';
import { sizeAt } from '../io/feeds/destination.ts';
import { sizeOfEmptyFeed, writeItems, type FeedOptions } from '../io/feeds/feeds.ts';
import type { Statistics } from '../spider/statistics.ts';
import { DamagedError } from '../util/errors.ts';
import { withSinks } from './spec.ts';

/** Where a crawl's items are to go. */
export interface Outputs {
  feeds: string[];
  sinks: SinkSpec[];
  shape: Pick<FeedOptions, 'format' | 'fields'>;
}

export interface WrittenFeed {
  path: string;
  /** Of items, or of snapshots in a WARC file. */
  count: number;
  rejected: Rejected;
}

export interface ExportListener {
  onWarning(this: void, warning: string): void;
  onWritten(this: void, feed: WrittenFeed): void;
  /** The crawl is not fit to replace this file. */
  onSpared(this: void, path: string): void;
}

export interface ExportedResult {
  statistics: Statistics;
  /** Why the crawl has replaced no earlier result, as in "it …". */
  doubt: string | undefined;
  /** A database took too few of the items. */
  isRejected: boolean;
}

/** Writes the feeds of a crawl that has ended and been delivered, and judges its result. */
export async function exportResult(
  backend: Backend,
  crawl: Crawl,
  { feeds, shape }: Outputs,
  { onWarning, onWritten, onSpared }: ExportListener,
): Promise<ExportedResult> {
  const { records } = backend;
  const statistics = await readStatistics(records, crawl);
  let doubt = doubtAbout(crawl);
  // A crawl that is not sound still writes where it replaces nothing, unless it has nothing to show or failed a check.
  const isUnfit = doubt !== undefined && (statistics.items === 0 || isBreached(crawl));
  try {
    for (const path of feeds) {
      const reason = isUnfit ? doubt : await reasonToSpare(records, crawl, path, shape);
      if (reason === undefined) onWritten(await exportToFeed(backend, crawl, path, { ...shape, onWarning }));
      else onSpared(path);
      doubt ??= reason;
    }
  } catch (error) {
    // Otherwise every later start would try to export this crawl again.
    if (error instanceof DamagedError) await noteExported(records, crawl);
    throw error;
  }
  const outcomes = await Promise.all((crawl.sinks ?? []).map((spec) => readOutcome(records, crawl.id, spec)));
  if (outcomes.includes('withheld')) doubt ??= doubtAboutReplacing(crawl);
  return { statistics, doubt, isRejected: outcomes.includes('rejected') };
}

/** From now on the same request starts a new crawl, unless the delivery is said to have had `problems`. */
export async function noteExported(records: Records, { id }: Crawl, problems?: string[]): Promise<void> {
  await changeCrawl(records, id, () => ({
    awaited: undefined,
    ...(problems && { owed: problems.length > 0 || undefined }),
  }));
}

export async function exportToFeed(
  backend: Backend,
  crawl: Crawl,
  path: string,
  options: FeedOptions,
): Promise<WrittenFeed> {
  if (!isWarcPath(path)) return writeToFeed(path, readUniqueItems(backend, crawl), options);
  const { exportWarc } = await import('../features/warc/index.ts');
  return { path, count: await exportWarc(backend, crawl, path), rejected: NONE_REJECTED };
}

export async function writeToFeed(
  path: string,
  items: Parameters<typeof writeItems>[1],
  options: FeedOptions,
): Promise<WrittenFeed> {
  let rejected = NONE_REJECTED;
  const count = await writeItems(path, items, {
    ...options,
    onRejected: (example) => (rejected = addRejected(rejected, { count: 1, examples: [example] })),
  });
  return { path, count, rejected };
}

/** Sends all of a crawl's items to one database, whatever it has had before. `force` sets the checks aside. */
export async function exportToSink(
  engine: Engine,
  crawl: Crawl,
  spec: SinkSpec,
  force: boolean,
  onProgress: (items: number) => void,
): Promise<{ items: number; state: SinkOutcome; rejected: Rejected }> {
  const { backend } = engine;
  const { records } = backend;
  // This may be the crawl's own delivery, which is still pending or went wrong.
  const isOwn = crawl.finish !== undefined && crawl.sinks?.some((own) => tableOf(own) === tableOf(spec));
  const sink = await connect(engine, crawl, spec, true);
  let [items, rejected] = [0, NONE_REJECTED];
  let state: SinkOutcome = 'delivered';
  try {
    const outdated = await readOutdated(backend, crawl);
    if (outdated.length > 0) await takeBack(records, crawl.id, spec, sink, outdated);
    for await (const part of readUniqueItems(backend, crawl)) {
      if (part.length === 0) continue;
      const ofPart = await writeTo(sink, part);
      if (isOwn) await noteRejected(records, crawl.id, spec, part, ofPart);
      rejected = addRejected(rejected, ofPart);
      onProgress((items += part.length));
    }
    // Force is no reason to empty a table.
    if (force ? items > 0 && rejected.count === items : leavesTooFew(crawl, items, rejected.count)) state = 'rejected';
    else await sink.commit();
  } finally {
    await sink.close();
  }
  if (isOwn) {
    await noteOutcome(records, crawl.id, spec, state);
    await noteComplete(engine, crawl, { name: sinkName(spec) });
    await changeCrawl(records, crawl.id, (current) => withSinks(current, [spec], 'keep'));
  }
  return { items, state, rejected };
}

/** As `doubtAbout`, but a standing crawl has no end to wait for, so what it has so far is its result. */
export async function doubtAboutResult(records: Records, crawl: Crawl): Promise<string | undefined> {
  if (!crawl.settings.standing || !isOpen(crawl)) return doubtAbout(crawl);
  const { items, images } = await readStatistics(records, crawl);
  return items + images > 0 ? undefined : 'has given nothing yet';
}

/** Why the crawl must leave this file as it is, as in "it …". */
export async function reasonToSpare(
  records: Records,
  crawl: Crawl,
  path: string,
  shape?: FeedOptions,
): Promise<string | undefined> {
  const doubt = await doubtAboutResult(records, crawl);
  if (doubt !== undefined) return (await sizeAt(path)) > 0 ? doubt : undefined;
  // The file may come from crawls that this state folder or stack does not know.
  const emptiness = crawl.finish && doubtAboutReplacing(crawl);
  if (emptiness === undefined || !shape || isWarcPath(path)) return undefined;
  return (await sizeAt(path)) > (await sizeOfEmptyFeed(path, shape)) ? emptiness : undefined;
}

export function isWarcPath(path: string): boolean {
  return /\.warc(?:\.gz)?$/i.test(path);
}
