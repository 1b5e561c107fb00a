import { Hono } from 'hono';
import { z } from 'zod';
import { isOpen, type Crawl } from '../../../engine/crawls.ts';
import { latestCrawl } from '../../../engine/latest.ts';
import { laneOf, SEEDING, type Row } from '../../../engine/rows.ts';
import { OPENING } from '../../../engine/seeding.ts';
import { ConflictError } from '../../../errors.ts';
import { forecastLines } from '../../../hosts/forecast-lines.ts';
import type { Seeds } from '../../../lifecycle/seeds.ts';
import { IF_UNFINISHED, startOrder } from '../../../lifecycle/start.ts';
import { surveyFor } from '../../../lifecycle/survey.ts';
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

const HOW = z.enum(IF_UNFINISHED).default('refuse');

export function startRoutes(site: Site, roster: Roster): Hono {
  const { engine } = site;
  const { records } = engine.backend;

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
      const given = await bodyOf(c, ORDER.extend({ ifUnfinished: HOW }));
      const { order } = await orderIn(site, roster, given);
      const { seeds, badLines } = await storeSeedsIn(site, given, order, given.ifUnfinished === 'join');
      const { crawl } = await startOrder(engine, order, seeds, given.ifUnfinished);
      return c.json({ ...(await viewOf(site, crawl)), badLines }, 201);
    })
    .post('/crawls/:crawl/again', async (c) => {
      const { ifUnfinished } = await bodyOf(c, z.strictObject({ ifUnfinished: HOW }));
      const crawl = await crawlNamed(site, c.req.param('crawl'));
      const { id, sinks = [] } = crawl;
      if (crawl.deleting) throw new ConflictError(`${id} is being deleted.`);
      if (crawl.replayOf ?? crawl.snapshotsFor)
        throw new ConflictError(`${id} reads another crawl. Run that one again.`);
      if (sinks.some((spec) => spec.needsPassword)) {
        throw new ConflictError(`${id} wrote to a database whose password was typed. Run its command again.`);
      }
      const { order } = await orderFor(site, roster, crawl);
      const again = await startOrder(engine, order, await seedsOf(crawl), ifUnfinished, sinks);
      return c.json(await viewOf(site, again.crawl), 201);
    });
}
