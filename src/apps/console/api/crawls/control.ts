import { Hono, type Context } from 'hono';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { z } from 'zod';
import { checkHarmless, checkSinksWithinReach } from '../../../../crawls/confinement.ts';
import { deleteCrawl } from '../../../../crawls/delete.ts';
import { limitsReached, retryCrawl } from '../../../../crawls/retry.ts';
import { pauseCrawl, resumeCrawl, stopCrawl } from '../../../../engine/crawl/control.ts';
import { readHistory } from '../../../../engine/crawl/crawl-index.ts';
import { oldestFirst, readCrawl, settingsOf, type Crawl } from '../../../../engine/crawl/crawls.ts';
import { isComplete } from '../../../../engine/parts/consumers.ts';
import { hasCatalogue, isMatched, MATCHING } from '../../../../features/copies/index.ts';
import { readDomain } from '../../../../features/host-rules/index.ts';
import { OTHER_HOSTS, readHostTotals } from '../../../../features/monitoring/journal/index.ts';
import { readItemReport, unstoredLines } from '../../../../features/monitoring/reports/index.ts';
import { describeSink } from '../../../../io/databases/spec.ts';
import type { Settings } from '../../../../spider/settings/index.ts';
import { parseSeedUrl } from '../../../../spider/url/resolve.ts';
import { ConflictError } from '../../../../util/errors.ts';
import { AFTER_SO_MANY, bodyOf, limitOf, queryOf, type Continued } from '../../calls.ts';
import { crawlNamed, type ConsoleContext } from '../../context.ts';
import { operator, reviewer } from '../../roles.ts';
import { asTask, runOf } from '../../tasks/tasks.ts';
import { SETTINGS_GIVEN, settingsIn } from './spec.ts';
import { viewOf, type CrawlView } from './views.ts';

/** The busiest few of a crawl's hosts, and how many it has. */
export interface SomeHosts {
  first: string[];
  count: number;
}

export type CrawlList = Continued<CrawlView & { hosts: SomeHosts }>;

export interface CrawlDetails extends CrawlView {
  /** What more is known of why it was stopped. */
  detail: string | null;
  sinks: { sink: string; state: string; rejected: number }[];
  deliveryProblems: string[];
  /** Why databases left out items or fields. */
  deliveryNotes: string[];
  /** It crawled sites without looking for copies, although there is a catalogue. */
  unsearched: boolean;
  /** Null if it was stopped for good. Otherwise the limits that a retry must raise, with their values. */
  retryNeeds: Partial<Pick<Settings, 'maxPages' | 'maxTimeMs'>> | null;
}

const HOSTS_NAMED = 2;
const HOSTS_FRESH_MS = 30_000;
const NAME = z.string().regex(/^[\w-]{1,200}$/);
const HISTORY = z.strictObject({
  spider: NAME.optional(),
  schedule: NAME.optional(),
  after: AFTER_SO_MANY,
  limit: limitOf(25, 100),
});
const SOME = z.array(z.string().max(10_000)).min(1).max(100).optional();
const RETRY = z.strictObject({
  reasons: SOME,
  places: z.array(z.string().max(400).nullable()).min(1).max(100).optional(),
  hosts: SOME,
  urls: SOME,
  settings: SETTINGS_GIVEN,
});

const deleting = asTask((c) => `Deleting ${c.req.param('crawl')}`);

async function isUnsearched({ engine, lacksDecoder }: ConsoleContext, crawl: Crawl): Promise<boolean> {
  if (crawl.spider !== 'site' || crawl.snapshotsFor || isComplete(crawl, { name: MATCHING })) return false;
  return (!isMatched(crawl) || lacksDecoder === true) && hasCatalogue(engine.backend.records);
}

async function checkConfinedRetry(
  { engine }: ConsoleContext,
  crawl: Crawl,
  overrides: Partial<Settings>,
): Promise<void> {
  checkHarmless(overrides);
  if (!crawl.confined) {
    // The rest of it would be confined too, and might lose its way to its own sites.
    if (!crawl.finish) throw new ConflictError(`${crawl.id} was not started in the console. Wait for its end.`);
    checkHarmless(crawl.overrides, crawl.id);
  }
  await checkSinksWithinReach(engine.backend, crawl.sinks);
}

export function controlRoutes(context: ConsoleContext): Hono {
  const { engine } = context;
  const { records } = engine.backend;
  const named = (c: Context): Promise<Crawl> => crawlNamed(context, c.req.param('crawl')!);

  const knownHosts = new LRUCache<string, SomeHosts>({ max: 1000 });
  async function hostsOf({ id, epoch, finish }: Crawl): Promise<SomeHosts> {
    const version = `${id} ${epoch} ${finish?.at}`;
    const known = knownHosts.get(version);
    if (known) return known;
    const all = (await readHostTotals(records, id)).map(({ host }) => host).filter((host) => host !== OTHER_HOSTS);
    const hosts = { first: all.slice(0, HOSTS_NAMED), count: all.length };
    if (all.length > 0) knownHosts.set(version, hosts, { ttl: finish ? 0 : HOSTS_FRESH_MS });
    return hosts;
  }

  async function steer(
    c: Context,
    change: (id: string) => Promise<Crawl | undefined>,
    wanted?: Crawl['state'],
  ): Promise<Response> {
    const before = await named(c);
    const crawl = (await change(before.id)) ?? before;
    if (wanted && crawl.state !== wanted) {
      throw new ConflictError(`${crawl.id} is ${crawl.state}, and cannot go on. Start a new crawl.`);
    }
    return c.json(await viewOf(context, crawl));
  }

  return new Hono()
    .get('/crawls', reviewer, async (c) => {
      const { after, limit, ...among } = queryOf(c, HISTORY);
      const ids = (await readHistory(records, among, after + limit + 1)).slice(after);
      const found = await pMap(ids.slice(0, limit), (id) => readCrawl(records, id), { concurrency: 8 });
      const newestFirst = found.filter((crawl) => crawl !== undefined).sort((a, b) => oldestFirst(b, a));
      const entries = await pMap(
        newestFirst,
        async (crawl) => ({ ...(await viewOf(context, crawl)), hosts: await hostsOf(crawl) }),
        { concurrency: 8 },
      );
      return c.json({
        entries,
        next: ids.length > limit ? String(after + limit) : null,
      } satisfies CrawlList);
    })
    .get('/crawls/:crawl', reviewer, async (c) => {
      const crawl = await named(c);
      const [view, { deliveries, problems }] = await Promise.all([
        viewOf(context, crawl),
        readItemReport(records, crawl),
      ]);
      return c.json({
        ...view,
        detail: crawl.stop?.detail ?? null,
        sinks: deliveries.map(({ spec, state, rejected }) => ({
          sink: describeSink(spec),
          state,
          rejected: rejected.count,
        })),
        deliveryProblems: problems,
        deliveryNotes: deliveries.flatMap(({ spec, rejected }) => [
          ...rejected.examples.map(({ url, reason }) => `${describeSink(spec)} rejected an item of ${url}. ${reason}`),
          ...unstoredLines(rejected, describeSink(spec)),
        ]),
        unsearched: await isUnsearched(context, crawl),
        retryNeeds: crawl.stop
          ? null
          : Object.fromEntries(limitsReached(engine, crawl).map((name) => [name, settingsOf(crawl)[name]])),
      } satisfies CrawlDetails);
    })
    .post('/crawls/:crawl/pause', operator, (c) => steer(c, (id) => pauseCrawl(records, id), 'paused'))
    .post('/crawls/:crawl/resume', operator, (c) => steer(c, (id) => resumeCrawl(engine, id), 'running'))
    .post('/crawls/:crawl/stop', operator, (c) => steer(c, (id) => stopCrawl(records, id, { reason: 'stopped' })))
    .post('/crawls/:crawl/retry', operator, async (c) => {
      const { reasons, places, hosts, urls, settings } = await bodyOf(c, RETRY);
      const filter = {
        reasons,
        places,
        hosts: hosts?.map((host) => readDomain(host, { force: true })),
        urls: urls?.map(parseSeedUrl),
      };
      const [crawl, overrides] = [await named(c), settingsIn(settings)];
      if (context.isShared) await checkConfinedRetry(context, crawl, overrides);
      return c.json(await retryCrawl(engine, crawl.id, { ...filter, overrides, confined: context.isShared }));
    })
    .delete('/crawls/:crawl', operator, deleting, async (c) => {
      // A spider's name would by now stand for the crawl before the one that an earlier run deleted.
      const run = runOf(c);
      const begun = await run?.restore<string>();
      const crawl = begun ? await readCrawl(records, begun) : await named(c);
      await run?.checkpoint(begun ?? crawl!.id, { isForced: true });
      if (crawl) await deleteCrawl(engine, crawl);
      return c.json({ id: begun ?? crawl!.id });
    });
}
