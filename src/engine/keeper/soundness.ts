// Whether a crawl's result can be trusted, judged with no help from its spider. `verdict.ts` adds the spider's checks.
import type { Backend, Counts } from '../../backend/ports.ts';
import { byReason, total } from '../../util/counts.ts';
import { counted, formatCount } from '../../util/text/figures.ts';
import { isForPage, isLeftAlone } from '../crawl/counters.ts';
import { settingsOf, type Crawl } from '../crawl/crawls.ts';
import { addToSample } from '../crawl/seed-sample.ts';
import type { Row } from '../ledger/rows.ts';
import { ITEM_STREAMS } from '../parts/streams.ts';
import type { Finish } from './finish-record.ts';
import { fieldGoneUniform } from './variety.ts';

interface Fates {
  good: number;
  /** Dead links and dead sites, which a healthy web is full of. */
  dead: number;
  failed: number;
}

/** What became of the requests that a crawl's items come from. It is plain JSON, since a bookmark may hold it. */
export interface RequestFates extends Fates {
  /** By origin: how many seeds came through, and how many did not. Where none did, the site is dead. */
  seeds: Record<string, [good: number, failed: number]>;
  origins: number;
  seedSample?: string[];
  /** A limit of the user's kept it from some pages. */
  isLimited?: true;
}

const DEAD_LINKS = new Set(['http-404', 'http-410', 'removed', 'redirected-away']);
const LIMITS = ['maxDepth', 'maxPages', 'maxPagesPerSite', 'maxItems', 'maxTimeMs', 'maxCost'] as const;
/** Fewer failures than this say nothing about a crawl as a whole, unless they leave it no complete item. */
const MANY = 10;
const SEVERAL = 3;
const MAX_ORIGINS = 10_000;

const isLimit = (reason: string): boolean => reason.startsWith('max-');

export function noRequests(): RequestFates {
  return { good: 0, dead: 0, failed: 0, seeds: {}, origins: 0 };
}

export function addRequest(fates: RequestFates, crawl: Crawl, row: Row): void {
  const { state, reason = '', status = 0, seed, request } = row;
  if (!(crawl.itemStream ? seed : isForPage(row))) return;
  if (seed && crawl.seedsHash) addToSample((fates.seedSample ??= []), request.redirects?.[0] ?? request.url);
  if (row.notes?.tooDeep || isLimit(reason)) fates.isLimited = true;
  if (state === 'skipped' || reason === 'redirected') return;

  const ofSite = seed ? seedsAt(fates, request.url) : undefined;
  const hasAnswered = status >= 200 && status < 300 && reason !== 'challenge';
  if (ofSite && hasAnswered) ofSite[0]++;
  if (state === 'done') fates.good++;
  else if (DEAD_LINKS.has(reason)) fates.dead++;
  else if (!seed || hasAnswered) fates.failed++;
  else if (ofSite) ofSite[1]++;
  else fates.dead++;
}

function seedsAt(fates: RequestFates, url: string): RequestFates['seeds'][string] | undefined {
  const origin = url.split('/', 3).join('/');
  if (!fates.seeds[origin] && fates.origins++ < MAX_ORIGINS) fates.seeds[origin] = [0, 0];
  return fates.seeds[origin];
}

/** What is wrong with a crawl that has just ended, as in "it …". `earlier` is the one to compare it with. */
export async function findFlaw(
  backend: Backend,
  crawl: Crawl,
  { tally, reason }: Pick<Finish, 'tally' | 'reason'>,
  requests: RequestFates,
  earlier: Crawl | undefined,
): Promise<string | undefined> {
  const pages = { ...requests };
  for (const [good, failed] of Object.values(requests.seeds)) pages[good > 0 ? 'failed' : 'dead'] += failed;
  const items = itemFates(crawl, tally);
  const isCutOtherwise = earlier && (requests.isLimited ?? isLimit(reason)) && !hasSameLimits(crawl, earlier);
  const baseline = isCutOtherwise || crawl.settings.standing ? undefined : earlier;
  const before = baseline ? itemFates(baseline, baseline.finish!.tally).good : 0;

  // Some sites always fail much, and whoever accepted the last such crawl need not be asked again.
  const isAsUsual = before > 0 && items.good >= 0.9 * before;
  if (!isAsUsual && isMostlyLost(pages)) return `had ${lostOf(pages)} ${crawl.itemStream ? 'files' : 'pages'} fail`;
  const isAllIncomplete = items.good === 0 && items.dead + items.failed >= SEVERAL;
  if (isAllIncomplete || (!isAsUsual && isMostlyLost(items))) return `left ${lostOf(items)} items incomplete`;
  if (!baseline) return undefined;

  const failed = Math.max(pages.failed, items.failed);
  // A notice in place of the site is a page that leads nowhere.
  const isDeadEnd = pages.good === 1 && pages.dead === 0 && (baseline.finish!.tally.pages ?? 0) > 1;
  const kept = items.good + sparedSince(baseline, tally);
  const hasFallen =
    kept <= before / 4 ||
    (kept < before / 2 && (failed > 0 || isDeadEnd)) ||
    (kept < (2 * before) / 3 && failed >= Math.max(MANY, before / 3));
  // The seeds that were taken off a list may have given nearly all of its items.
  const hasShrunk = before > 0 && (crawl.seedsHash === baseline.seedsHash ? hasFallen : items.good === 0);
  if (hasShrunk && crawl.checks?.maxDrop === undefined) {
    const noun = items.dead + items.failed > 0 ? 'complete item' : 'item';
    return `gave ${counted(items.good, noun)}, where ${baseline.id} gave ${formatCount(before)}`;
  }
  const hasSameFields =
    crawl.codeHash === baseline.codeHash && settingsOf(crawl).content === settingsOf(baseline).content;
  const field = hasSameFields ? await fieldGoneUniform(backend, crawl, baseline) : undefined;
  return field && `gave nearly all its items the same ${JSON.stringify(field)}, or none, unlike ${baseline.id}`;
}

/** How many of the baseline's items may have come from links that this crawl left alone. */
function sparedSince(baseline: Crawl, tally: Counts): number {
  const more = (reason: string): number =>
    Math.max(0, (tally[`skipped/${reason}`] ?? 0) - (baseline.finish!.tally[`skipped/${reason}`] ?? 0));
  // Any number of pages may lie behind one such link, and the baseline followed them all.
  const isNew = (reason: string): boolean => more(reason) > 0 && !baseline.finish!.tally[`skipped/${reason}`];
  if (isNew('barren') || isNew('denied')) return Infinity;
  return more('barren') + more('denied') + more('action') + more('duplicate');
}

/** The flaws that the totals alone show, also in a crawl that an earlier release finished. */
export function emptinessOf(crawl: Crawl, tally: Counts): string | undefined {
  if (ITEM_STREAMS.some((stream) => tally[stream])) return undefined;
  if (!tally.pages) return `had no ${crawl.itemStream ? 'file' : 'page'} come through`;
  const failed = total(byReason(tally, 'failed'));
  return failed >= tally.pages ? `gave no item, and had ${counted(failed, 'request')} fail` : undefined;
}

function itemFates(crawl: Crawl, tally: Counts): Fates {
  const fates = { good: tally[crawl.itemStream ?? 'items'] ?? 0, dead: 0, failed: 0 };
  for (const [reason, amount] of Object.entries(byReason(tally, 'incomplete'))) {
    if (isLimit(reason) || isLeftAlone(reason)) continue;
    fates[DEAD_LINKS.has(reason) ? 'dead' : 'failed'] += amount;
    fates.good -= amount;
  }
  return fates;
}

function isMostlyLost({ good, dead, failed }: Fates): boolean {
  return (failed >= MANY && failed > good) || (dead + failed >= MANY && dead + failed >= 9 * good);
}

function lostOf({ good, dead, failed }: Fates): string {
  return `${formatCount(dead + failed)} of its ${formatCount(good + dead + failed)}`;
}

export function hasSameLimits(crawl: Crawl, other: Crawl): boolean {
  const [own, theirs] = [settingsOf(crawl), settingsOf(other)];
  return LIMITS.every((name) => own[name] === theirs[name]);
}
