import { listActiveCrawls, settingsOf, type Crawl } from '../../../engine/crawl/crawls.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { Recipient } from '../../../engine/parts/consumers.ts';
import { formatCount } from '../../../util/text/figures.ts';
import { imageFrom } from '../../images/index.ts';
import { carryOver } from '../catalogue/carry-over.ts';
import { expireHeldPages } from '../snapshots/expiry.ts';
import { concludeSearch } from './conclude.ts';
import { CrawlMatcher, presentMatcher } from './crawl-matcher.ts';
import { gatherFirstFinds } from './gather.ts';
import { catalogueEdition, copiesAmong, noteSomeMatched } from './hits.ts';
import { keepEvidence } from './secure-snapshots.ts';

const TELL_EVERY_MS = 10_000;
const TOO_LARGE =
  'The catalogue does not fit in half of the memory, so matching is far slower. On AWS, deploy with a larger -c matchMemoryMb.';

/** The last crawl whose log this process has told of that. */
let warned: string | undefined;

export async function openRecipient(engine: Engine, crawl: Crawl): Promise<Recipient> {
  const edition = await catalogueEdition(engine.backend.records);
  let opened: { matching: CrawlMatcher; isIdle: boolean } | undefined;
  let isNoted = false;
  let toldAt = engine.clock.now();

  /** Rejects if the round ends while an old catalogue is being carried over. The next round goes on with that. */
  async function open(signal: AbortSignal): Promise<NonNullable<typeof opened>> {
    if (opened) return opened;
    const isReady = await carryOver(engine.backend, {
      signal,
      log: (line) => engine.log({ ...line, crawl: crawl.id }),
    });
    if (!isReady) signal.throwIfAborted();
    const matcher = await presentMatcher(engine.backend);
    if (matcher?.isStreamed && warned !== crawl.id) {
      warned = crawl.id;
      engine.log({ level: 'warn', crawl: crawl.id, message: TOO_LARGE });
    }
    const isIdle = !matcher && settingsOf(crawl).keepImages === 'all';
    return (opened = { matching: new CrawlMatcher(engine, crawl, matcher), isIdle });
  }

  /** Matching can go on for long after the last download. A kill can leave the count a little off. */
  async function noteProgress(images: number): Promise<void> {
    const totals = await engine.backend.records.add('matching', crawl.id, { pictures: images });
    const all = crawl.finish?.tally.images;
    if (all === undefined || engine.clock.now() - toldAt < TELL_EVERY_MS) return;
    toldAt = engine.clock.now();
    const share = [Math.min(totals.pictures!, all), all].map(formatCount).join(' of ');
    engine.log({ level: 'info', crawl: crawl.id, message: `Matching: ${share} pictures done` });
  }

  return {
    async take(items, signal) {
      const { matching, isIdle } = await open(signal);
      if (!isNoted) await noteSomeMatched(engine.backend.records, crawl.id, edition);
      isNoted = true;
      if (isIdle) return;
      const hits = copiesAmong(await matching.match(items.map(imageFrom), signal));
      if (crawl.settings.standing && !crawl.finish) {
        await keepEvidence(engine, crawl, await gatherFirstFinds(engine.backend, crawl, items, hits));
      }
      if (!signal.aborted) await noteProgress(items.length);
    },
    async complete(finished, signal) {
      const { matching } = await open(signal);
      await concludeSearch(engine, finished);
      await matching.sweep();
      // Where only `crawl` is ever run, nothing else comes back to a crawl that was abandoned.
      for (const other of await listActiveCrawls(engine.backend.records)) await expireHeldPages(engine, other, false);
    },
    close: async () => {},
  };
}
