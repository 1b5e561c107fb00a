import { isDeepStrictEqual } from 'node:util';
import type { Records } from '../backend/ports.ts';
import type { Checks } from '../spider/item-checks.ts';
import { formatCount } from '../text/figures.ts';
import { changeCrawl, newestCrawl, type Crawl } from './crawls.ts';
import type { Census, Verdict } from './finish-record.ts';

/** The ends that the user planned. */
const PLANNED_ENDS = new Set(['finished', 'max-pages', 'max-items', 'max-time', 'max-cost']);
const percent = (share: number): string => `${Number((share * 100).toFixed(4))}%`;

export async function judge(records: Records, crawl: Crawl, census: Census): Promise<Verdict | undefined> {
  if (!crawl.checks) return undefined;
  const baseline = crawl.checks.maxDrop === undefined ? undefined : await baselineFor(records, crawl);
  return { breaches: [...breachesOf(crawl.checks, census, baseline)], baseline };
}

function* breachesOf(
  { minItems = 0, minFill = {}, maxDrop = 1 }: Checks,
  { items, filled }: Census,
  baseline: Verdict['baseline'],
): Iterable<string> {
  if (items < minItems)
    yield `minItems: the number of items is ${formatCount(items)}, and must be at least ${formatCount(minItems)}.`;
  for (const [field, least] of Object.entries(minFill)) {
    const count = filled[field]!;
    if (count / Math.max(1, items) >= least) continue;
    const found = `${JSON.stringify(field)} is filled in ${formatCount(count)} of ${formatCount(items)} items`;
    yield `minFill: ${found} (${shareOf(count, items)}), and must be in at least ${percent(least)}.`;
  }
  const lost = (baseline?.items ?? 0) - items;
  if (baseline && lost > 0 && lost / baseline.items > maxDrop) {
    const found = `the items fell from ${formatCount(baseline.items)} in ${baseline.crawl} to ${formatCount(items)}`;
    yield `maxDrop: ${found}, by ${shareOf(lost, baseline.items)}, and may fall by at most ${percent(maxDrop)}.`;
  }
}

/** As a percentage that is 0 or 100 only if it is exactly so. */
export function shareOf(count: number, all: number): string {
  if (count === 0 || count === all) return count === 0 ? '0%' : '100%';
  const tenths = Math.floor((1000 * count) / all);
  return tenths === 0 ? '<0.1%' : `${tenths / 10}%`;
}

async function baselineFor(records: Records, crawl: Crawl): Promise<Verdict['baseline']> {
  const isComparable = (other: Crawl): boolean =>
    other.seedsHash === crawl.seedsHash && isDeepStrictEqual(other.args, crawl.args);
  const last = await newestCrawl(
    records,
    { spider: crawl.spider },
    (other) => other.startedAt < crawl.startedAt && isComparable(other) && doubtAbout(other) === undefined,
  );
  return last && { crawl: last.id, items: last.finish!.tally.items ?? 0 };
}

export function endedAsPlanned({ finish, settings }: Crawl): boolean {
  if (!finish) return false;
  return PLANNED_ENDS.has(finish.reason) || (finish.reason === 'stopped' && settings.standing === true);
}

export function isBreached({ finish }: Crawl): boolean {
  return Boolean(finish?.verdict?.breaches.length) && !finish!.verdict!.accepted;
}

/** Why this crawl's items should not take the place of an earlier crawl's, as in "it …". */
export function doubtAbout(crawl: Crawl): string | undefined {
  const { finish } = crawl;
  if (!finish) return 'has not finished';
  if (finish.verdict?.accepted) return undefined;
  if (isBreached(crawl)) return 'failed its checks';
  if (!endedAsPlanned(crawl)) return 'was stopped before its end';
  return finish.tally.pages || finish.tally.items ? undefined : 'had no page come through';
}

/** Whether a database rejected all of the items, or so many that the rest would fail checks that the crawl passed. */
export function leavesTooFew({ checks, finish }: Crawl, items: number, rejected: number): boolean {
  if (rejected === 0) return false;
  if (rejected >= items) return true;
  if (finish?.verdict?.breaches.length !== 0) return false;
  const rest = { items: items - rejected, duplicates: 0, filled: {} };
  return [...breachesOf({ ...checks, minFill: {} }, rest, finish.verdict.baseline)].length > 0;
}

/** From now on the crawl counts as one that passed, so that later crawls are measured against it. */
export async function acceptCrawl(records: Records, id: string): Promise<Crawl> {
  const accept = ({ finish }: Crawl): Partial<Crawl> | undefined =>
    finish && { finish: { ...finish, verdict: { breaches: [], ...finish.verdict, accepted: true } } };
  return (await changeCrawl(records, id, accept))!;
}
