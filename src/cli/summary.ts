import type { Records } from '../backend/ports.ts';
import { readStatistics, total } from '../engine/counters.ts';
import type { Crawl } from '../engine/crawls.ts';
import type { Engine } from '../engine/engine.ts';
import { readLanes } from '../engine/lane-records.ts';
import { isHeld } from '../engine/lease.ts';
import { SEEDING } from '../engine/rows.ts';
import { deliveryLines, fillLines, keyLines, readItemReport, verdictLines } from './item-summary.ts';
import { counted, duration } from './terminal.ts';

const ENDINGS: Record<string, string> = {
  finished: 'finished',
  stopped: 'was stopped',
  'max-pages': 'reached maxPages',
  'max-items': 'reached maxItems',
  'max-errors': 'reached maxErrors',
  'max-time': 'reached maxTimeMs',
  'start-failed': 'ended short, because start() failed,',
  'login-failed': 'could not log in',
};

/** A few lines on how a crawl stands, or how it ended. */
export async function summarise({ backend, clock }: Engine, crawl: Crawl): Promise<string> {
  const [statistics, report] = await Promise.all([
    readStatistics(backend.records, crawl),
    readItemReport(backend.records, crawl),
  ]);
  const now = clock.now();
  const { finish } = crawl;
  const { pages, items, images, queued } = statistics;
  const time = duration((finish?.at ?? now) - crawl.startedAt);
  const standing = finish
    ? `${ENDINGS[finish.reason] ?? finish.reason} after ${time}`
    : `is ${crawl.state}, ${time} after it began`;
  const counts = [
    counted(pages, 'page'),
    counted(items, 'item'),
    ...(images > 0 ? [counted(images, 'picture')] : []),
    ...(finish ? [] : [`${queued.toLocaleString('en')} queued`]),
  ];
  const problems = (state: string): string[] =>
    (finish?.problems ?? [])
      .filter((problem) => problem.state === state && problem.detail && problem.reason !== finish?.reason)
      .slice(0, 10)
      .map(({ url, detail }) => example(url, detail!));
  const drops = report.drops.filter(({ reason }) => Object.hasOwn(statistics.droppedItems, reason));
  return [
    `${crawl.id} ${standing}: ${counts.join(', ')}.`,
    ...(crawl.stop?.detail ? [crawl.stop.detail] : []),
    ...(crawl.state === 'running' ? await idleness(backend.records, crawl, now) : []),
    ...(crawl.outageSince ? [`It has been waiting for the network for ${duration(now - crawl.outageSince)}.`] : []),
    ...breakdown('Failed', statistics.failed),
    ...problems('failed'),
    ...breakdown('Skipped', statistics.skipped),
    ...problems('skipped'),
    ...breakdown('Links not followed', statistics.dropped),
    ...breakdown('Items dropped', statistics.droppedItems),
    ...drops.slice(0, 10).map(({ url, reason, detail }) => example(url, detail ?? reason)),
    ...fillLines(report.census),
    ...keyLines(crawl, report.census),
    ...verdictLines(crawl),
    ...report.deliveries.flatMap((delivery) => deliveryLines(crawl, items, delivery)),
    ...report.problems,
  ].join('\n');
}

async function idleness(records: Records, crawl: Crawl, now: number): Promise<string[]> {
  const lanes = [...(await readLanes(records, crawl.id)).values()];
  if (lanes.some((lane) => isHeld(lane, now))) return [];
  const wakeAt = Math.min(...lanes.map((lane) => lane.state.wakeAt ?? Infinity));
  const isResting = wakeAt > now && wakeAt !== Infinity;
  return [isResting ? `Its next request is due in ${duration(wakeAt - now)}.` : 'No worker is on it just now.'];
}

function example(url: string, detail: string): string {
  return `  ${url.startsWith(SEEDING) ? 'start()' : url}  ${detail}`;
}

function breakdown(title: string, byReason: Record<string, number>): string[] {
  const reasons = Object.entries(byReason).sort(([, a], [, b]) => b - a);
  const parts = reasons.map(([reason, count]) => `${count.toLocaleString('en')} ${reason}`);
  return total(byReason) > 0 ? [`${title}: ${parts.join(', ')}`] : [];
}
