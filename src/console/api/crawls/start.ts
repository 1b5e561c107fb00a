import { Hono } from 'hono';
import { z } from 'zod';
import type { Order } from '../../../cli/order.ts';
import { forecastLines } from '../../../cli/seed-forecast.ts';
import { stopCrawl } from '../../../engine/control.ts';
import { isOpen, type Crawl } from '../../../engine/crawls.ts';
import { latestCrawl } from '../../../engine/latest.ts';
import { laneOf, SEEDING, type Row } from '../../../engine/rows.ts';
import { OPENING, seedCrawl } from '../../../engine/seeding.ts';
import type { SinkSpec } from '../../../engine/sink-spec.ts';
import { ConflictError } from '../../../errors.ts';
import { surveyFor } from '../../../hosts/survey-order.ts';
import { withSinks } from '../../../lifecycle/order.ts';
import type { Seeds } from '../../../lifecycle/seeds.ts';
import { newCrawl, seedOrStart } from '../../../lifecycle/start.ts';
import { bodyOf } from '../../calls.ts';
import { crawlNamed, type Site } from '../../site.ts';
import { withoutFlags } from '../../wording.ts';
import { ORDER, orderFor, orderIn, storeSeedsIn, withSeedsIn, type BadLines } from './order.ts';
import type { Roster } from './roster.ts';
import { viewOf } from './views.ts';

export interface Forecast {
  /** Those that will be fetched. Null if the spider's own are meant. */
  seeds: number | null;
  badLines: BadLines;
  warnings: string[];
  /** The spider's crawl that is under way, if any. */
  unfinished: string | null;
}

const IF_UNFINISHED = z.enum(['refuse', 'join', 'replace']).default('refuse');
type IfUnfinished = z.output<typeof IF_UNFINISHED>;

export function startRoutes(site: Site, roster: Roster): Hono {
  const { engine } = site;
  const { records } = engine.backend;

  async function start(order: Order, seeds: Seeds, how: IfUnfinished, sinks: SinkSpec[] = []): Promise<Crawl> {
    const latest = await latestCrawl(records, order.spider.name);
    if (!latest || !isOpen(latest) || how === 'join') return (await seedOrStart(engine, order, seeds, sinks)).crawl;
    if (how === 'refuse') {
      throw new ConflictError(
        `${latest.id} is unfinished, and a spider has one crawl at a time. Wait for its end, or stop it.`,
      );
    }
    const crawl = await newCrawl(engine, order, seeds, latest);
    await stopCrawl(records, latest.id, { reason: 'stopped', detail: `${crawl.id} took its place.` });
    return seedCrawl(engine, { ...crawl, ...withSinks(crawl, sinks, 'drop') }, seeds.sources);
  }

  /** What it was seeded with lies in its ledger, all in one lane. */
  async function seedsOf(crawl: Crawl): Promise<Seeds> {
    const given: Row[] = [];
    for await (const rows of engine.backend.ledger.scan<Row>(crawl.id, laneOf(OPENING, crawl.lanes))) {
      given.push(
        ...rows.filter(({ parent, request: { url } }) => !parent && url.startsWith(SEEDING) && url !== OPENING),
      );
    }
    const sources = given.sort((a, b) => a.order - b.order).map((row) => row.request.url);
    return { sources, hash: crawl.seedsHash, count: crawl.seedCount ?? 0 };
  }

  return new Hono()
    .post('/forecasts', async (c) => {
      const given = await bodyOf(c, ORDER);
      const { order, warnings } = await orderIn(site, roster, given);
      const survey = await surveyFor(records, order, false);
      const badLines: BadLines = { count: 0, first: [] };
      const forecast = await withSeedsIn(given, badLines, async (seeds) => {
        for await (const seed of seeds) survey.add(seed);
        return survey.forecast;
      });
      const latest = await latestCrawl(records, order.spider.name);
      return c.json({
        seeds: forecast?.seeds ?? null,
        badLines,
        warnings: [...warnings, ...forecastLines(forecast)].map(withoutFlags),
        unfinished: latest && isOpen(latest) ? latest.id : null,
      } satisfies Forecast);
    })
    .post('/crawls', async (c) => {
      const given = await bodyOf(c, ORDER.extend({ ifUnfinished: IF_UNFINISHED }));
      const { order } = await orderIn(site, roster, given);
      const { seeds, badLines } = await storeSeedsIn(site, given, order, given.ifUnfinished === 'join');
      return c.json({ ...(await viewOf(site, await start(order, seeds, given.ifUnfinished))), badLines }, 201);
    })
    .post('/crawls/:crawl/again', async (c) => {
      const { ifUnfinished } = await bodyOf(c, z.strictObject({ ifUnfinished: IF_UNFINISHED }));
      const crawl = await crawlNamed(site, c.req.param('crawl'));
      const { id, sinks = [] } = crawl;
      if (crawl.deleting) throw new ConflictError(`${id} is being deleted.`);
      if (crawl.replayOf ?? crawl.snapshotsFor)
        throw new ConflictError(`${id} reads another crawl. Run that one again.`);
      if (sinks.some((spec) => spec.needsPassword)) {
        throw new ConflictError(`${id} wrote to a database whose password was typed. Run its command again.`);
      }
      const { order } = await orderFor(site, roster, crawl);
      return c.json(await viewOf(site, await start(order, await seedsOf(crawl), ifUnfinished, sinks)), 201);
    });
}
