import { Hono } from 'hono';
import { z } from 'zod';
import { count } from '../../../engine/counters.ts';
import { settingsOf } from '../../../engine/crawls.ts';
import { HostRules } from '../../../engine/host-rules.ts';
import { blockDomains, unblockDomains } from '../../../hosts/blocks.ts';
import { removePace, setPace } from '../../../hosts/paces.ts';
import { readCoverage, type SiteCoverage } from '../../../journal/coverage.ts';
import { noTotals, readHostTotals, type HostTotals } from '../../../journal/hosts.ts';
import { VERDICTS, type Verdict } from '../../../journal/verdicts.ts';
import { bodyOf, queryOf } from '../../calls.ts';
import { AFTER_SO_MANY, limitOf, type Continued } from '../../lists.ts';
import { crawlNamed, type Site } from '../../site.ts';
import { sparingly } from './counts.ts';
import { isoTime } from './views.ts';

export interface HostView extends HostTotals {
  /** Null for a host that only served another site's pictures. */
  coverage: Verdict | null;
  detail: string;
  /** The domain on the block list that covers it. */
  blockedAs: string | null;
  delayMs: number;
  concurrency: number;
}

export interface HostList extends Continued<HostView> {
  /** Of those that fit the query. */
  total: number;
  /** Of all its hosts. */
  byCoverage: Partial<Record<Verdict, number>>;
}

const QUERY = z.strictObject({
  search: z.string().max(300).default(''),
  coverage: z.enum(Object.keys(VERDICTS)).optional(),
  after: AFTER_SO_MANY,
  limit: limitOf(50),
});
const SCOPE = z.strictObject({ crawl: z.string().optional() });
const PACE = SCOPE.extend({ delayMs: z.number().optional(), concurrency: z.number().optional() });

export function hostRoutes(site: Site): Hono {
  const { engine } = site;
  const { backend } = engine;
  const idOf = async (name?: string): Promise<string | undefined> =>
    name === undefined ? undefined : (await crawlNamed(site, name)).id;

  /** A host with sites on several ports gets the worst of them. */
  const coverageOf = sparingly(site, async (crawl) => {
    const byHost = new Map<string, SiteCoverage>();
    for (const one of (await readCoverage(backend, crawl)).sites) {
      const host = one.site.replace(/:\d+$/, '');
      if (!byHost.has(host)) byHost.set(host, one);
    }
    return byHost;
  });

  return new Hono()
    .get('/crawls/:crawl/hosts', async (c) => {
      const { search, coverage, after, limit } = queryOf(c, QUERY);
      const crawl = await crawlNamed(site, c.req.param('crawl'));
      const [totals, sites, rules] = await Promise.all([
        readHostTotals(backend.records, crawl.id),
        coverageOf(crawl),
        HostRules.read(backend.records),
      ]);
      const listed = new Set(totals.map(({ host }) => host));
      const byCoverage = {};
      for (const [host, one] of sites) {
        count(byCoverage, one.coverage);
        if (!listed.has(host)) totals.push({ ...noTotals(host), pages: one.pages });
      }
      const wanted = search
        .trim()
        .toLowerCase()
        .replace(/^(https?:\/\/)?(www\.)?([^/:]*).*$/, '$3');
      const fitting = totals.filter(
        ({ host }) => host.includes(wanted) && (!coverage || sites.get(host)?.coverage === coverage),
      );
      const settings = settingsOf(crawl);
      const entries = fitting.slice(after, after + limit).map((own) => ({
        ...own,
        coverage: sites.get(own.host)?.coverage ?? null,
        detail: sites.get(own.host)?.detail ?? '',
        blockedAs: rules.blockOn(own.host)?.domain ?? null,
        ...rules.limitsFor(own.host, settings, crawl.id),
      }));
      const next = after + limit < fitting.length ? String(after + limit) : null;
      return c.json({
        entries,
        next,
        total: fitting.length,
        byCoverage,
      } satisfies HostList);
    })
    .put('/blocks/:domain', async (c) => {
      const options = await bodyOf(c, z.strictObject({ note: z.string().optional(), force: z.boolean().optional() }));
      const [block] = await blockDomains(engine, [c.req.param('domain')], options);
      return c.json({ ...block, at: isoTime(block!.at) });
    })
    .delete('/blocks/:domain', async (c) => c.json((await unblockDomains(engine, [c.req.param('domain')]))[0]))
    .put('/paces/:domain', async (c) => {
      const { crawl, ...limits } = await bodyOf(c, PACE);
      const rule = await setPace(engine, c.req.param('domain'), { ...limits, crawl: await idOf(crawl) });
      return c.json({ ...rule, at: isoTime(rule.at) });
    })
    .delete('/paces/:domain', async (c) => {
      const domain = c.req.param('domain');
      const removed = await removePace(engine, domain, await idOf(queryOf(c, SCOPE).crawl));
      return c.json({ domain: removed?.domain ?? domain, wasListed: removed !== undefined });
    });
}
