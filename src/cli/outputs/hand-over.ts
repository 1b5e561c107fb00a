import { readStatistics, total } from '../../engine/counters.ts';
import { changeCrawl, readCrawl, type Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { folderOfStream } from '../../engine/parts.ts';
import { completeFollowing } from '../../engine/rounds.ts';
import { endedAsPlanned, isBreached } from '../../engine/verdict.ts';
import { DraglineError } from '../../errors.ts';
import { followersOf } from '../../followers.ts';
import { STANDARD_OUTPUT } from '../../output/destination.ts';
import { MATCHING } from '../../pictures/finds/follower.ts';
import { IMAGES_FOLDER } from '../../pictures/folder.ts';
import type { Statistics } from '../../spider/statistics.ts';
import { commandLine, type PlaceOptions } from '../../workplace/place.ts';
import { isAnyRejected } from '../lines/items.ts';
import { summarise } from '../lines/summary.ts';
import { clearProgress, say, showProgress } from '../terminal.ts';
import { writeFeed } from './feed.ts';
import type { Outputs } from './options.ts';

/** What `crawl` does with a crawl that has ended. */
export async function handOver(engine: Engine, ended: Crawl, outputs: Outputs, options: PlaceOptions): Promise<void> {
  const { backend } = engine;
  if (followersOf(engine, ended).length > 0) showProgress('Finishing…');
  const problems = await completeFollowing(engine, followersOf, ended).finally(clearProgress);
  const crawl = (await readCrawl(backend.records, ended.id))!;
  const statistics = await readStatistics(backend.records, crawl);
  const isEmptyHanded =
    statistics.pages + statistics.items === 0 && total(statistics.failed) + total(statistics.skipped) > 0;
  say(await summarise(engine, crawl));

  for (const feed of outputs.feeds) {
    // An earlier file is worth more than an empty one, or one that is unsound.
    if (!isEmptyHanded && !isBreached(crawl)) await writeFeed(backend, crawl, feed, outputs.shape);
    else if (feed !== STANDARD_OUTPUT) say(`Nothing was written to ${feed}.`);
  }
  pointToResults(engine, crawl, statistics, outputs, options);
  if (statistics.images > 0 && crawl.finish?.followed?.includes(MATCHING)) {
    for (const line of await (await import('../lines/finds.ts')).summariseFinds(backend, crawl, options)) say(line);
    await (await import('../find-snapshots.ts')).seeSnapshotsTaken(engine, crawl, options);
  }
  await changeCrawl(backend.records, crawl.id, () => ({ awaited: undefined, owed: problems.length > 0 || undefined }));

  if (!endedAsPlanned(crawl) || (await isAnyRejected(backend.records, crawl))) process.exitCode = 1;
  const complaints = [
    isEmptyHanded &&
      endedAsPlanned(crawl) &&
      (crawl.itemStream
        ? 'No file came through. Check the URLs and the reasons above, and run again.'
        : 'No page came through. Check the start URL and the reasons above, and run again.'),
    !isEmptyHanded && isBreached(crawl) && adviceOnBreach(crawl, options),
    problems.length > 0 && adviceOnDelivery(crawl, options),
  ].filter(Boolean);
  if (complaints.length > 0) throw new DraglineError(complaints.join('\n'));
}

function pointToResults(
  { backend }: Engine,
  crawl: Crawl,
  { items, images }: Statistics,
  { feeds, sinks }: Outputs,
  options: PlaceOptions,
): void {
  if (items > 0 && sinks.length === 0 && feeds.every((feed) => feed === STANDARD_OUTPUT)) {
    say(`The items are kept in ${backend.blobs.locate(folderOfStream(crawl.id, crawl.itemStream ?? 'items'))}`);
    say(`To get them as one file: ${commandLine(`export ${crawl.id} -o items.jsonl`, options)}`);
  }
  if (images > 0) {
    say(`The pictures are in ${backend.blobs.locate(IMAGES_FOLDER)}`);
    say(`To get them with a manifest: ${commandLine(`pictures ${crawl.id} -o pictures/`, options)}`);
  }
}

function adviceOnBreach({ id }: Crawl, options: PlaceOptions): string {
  return [
    `${id} failed its checks, so its items have replaced no earlier ones.`,
    `To look at them: ${commandLine(`export ${id}`, options)}`,
    'If they are right after all, add --force and your -o to that.',
  ].join('\n');
}

function adviceOnDelivery({ id, sinks = [], stop }: Crawl, options: PlaceOptions): string {
  const ways = [
    ...(stop?.reason === 'stopped' ? [] : ['the same command again']),
    ...(sinks.some((spec) => spec.needsPassword) ? [] : [commandLine('work', options)]),
    ...(sinks.length > 0 ? [commandLine(`export ${id} -o <the database’s URL>`, options)] : []),
  ];
  const opening = 'Not everything has been delivered, and nothing is lost. Once the cause above is mended, run one of:';
  return [opening, ...ways].join('\n  ');
}
