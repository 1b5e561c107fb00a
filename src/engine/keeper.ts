import { readStatistics } from './counters.ts';
import { stopCrawl } from './control.ts';
import { isOutOfTime, lanesOf, listActiveCrawls, readCrawl, type Crawl } from './crawls.ts';
import type { Engine } from './engine.ts';
import { afterFinish, countLanes, endLeftovers, finishIfDone } from './finish.ts';
import { readLanes, type LaneRecord } from './lane-records.ts';
import { isHeld } from './lease.ts';
import { sendParcels } from './parcels.ts';
import { carryOutRetry } from './retry.ts';
import { onAccount } from './spending.ts';

/** Counting rows costs money, so the keeper remembers when it last did, and in what situation. */
interface LastSweep {
  situation: string;
  repeatAt: number;
  /** Of a standing crawl that was found with nothing to do: when, and what its running totals then took for queued. */
  idle?: { at: number; queued: number };
}

const SWEEPS = 'sweeps';
/** Unless something changes, a sweep is repeated after this long for each row that it read. */
const REST_PER_ROW_MS = 10;
/** A standing crawl's count is repeated after as long as it had been idle, up to this. */
const LONGEST_IDLE_REST_MS = 86_400_000;

export function needsKeeping({ state, finish, deleting }: Crawl, now: number): boolean {
  if (deleting) return false;
  return finish ? !finish.announced || now >= (finish.recheckAt ?? Infinity) : state !== 'paused';
}

/** One crawl's trouble does not keep the others from being looked at. */
export async function keepAll(engine: Engine): Promise<void> {
  const crawls = await listActiveCrawls(engine.backend.records);
  const failures: unknown[] = [];
  for (const crawl of crawls) {
    if (needsKeeping(crawl, engine.clock.now())) await keep(engine, crawl.id).catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

/** Restarts a crawl's stalled lanes, and finishes it if nothing is left. Any number of keepers may run at once. */
export function keep(engine: Engine, id: string): Promise<Crawl | undefined> {
  return onAccount(engine, [id], () => lookAfter(engine, id));
}

async function lookAfter(engine: Engine, id: string): Promise<Crawl | undefined> {
  const { records } = engine.backend;
  let crawl = await readCrawl(records, id);
  if (crawl?.retry) crawl = await carryOutRetry(engine, id);
  if (crawl?.retry ?? crawl?.deleting) return crawl;
  if (crawl?.state === 'running' && isOutOfTime(crawl, engine.clock.now())) {
    crawl = await stopCrawl(records, id, { reason: 'max-time' });
  }
  // A crawl has epoch 0 until its first seeds are in.
  if ((crawl?.state === 'running' && crawl.epoch > 0) || crawl?.state === 'stopping')
    crawl = await watch(engine, crawl);
  return crawl?.finish ? afterFinish(engine, crawl) : crawl;
}

async function watch(engine: Engine, crawl: Crawl): Promise<Crawl | undefined> {
  const { records } = engine.backend;
  const { stallMs } = engine.timing;
  const known = await readLanes(records, crawl.id);
  const now = engine.clock.now();
  const all = lanesOf(crawl);
  const where = (test: (record: LaneRecord | undefined) => boolean): number[] =>
    all.filter((lane) => test(known.get(lane)));

  const held = where((record) => isHeld(record, now));
  const orphaned = where((record) => record?.owner !== undefined && !isHeld(record, now));
  const asleep = where((record) => !record?.owner && now < (record?.state.wakeAt ?? -Infinity) + stallMs);
  const overslept = where((record) => !record?.owner && now >= (record?.state.wakeAt ?? Infinity) + stallMs);
  if (crawl.state === 'running') await wake(engine, crawl, [...orphaned, ...overslept], false);

  // The running totals only suggest when to look. They never decide.
  const isEnding = crawl.state === 'stopping' || crawl.capped === true;
  const isStanding = crawl.settings.standing === true && !isEnding;
  const queued = held.length === 0 && !isEnding ? (await readStatistics(records, crawl)).queued : undefined;
  const seemsDone = held.length === 0 && !isStanding && (isEnding || queued === 0);
  const movedAt = Math.max(crawl.seededAt, ...Array.from(known.values(), (record) => record.expiresAt));
  const last = (await records.get<LastSweep>(SWEEPS, crawl.id))?.value;
  // Running dry is no news for a standing crawl, or each handful of seeds would have all of its rows counted.
  const seemsIdle = isStanding && queued === (last?.idle?.queued ?? 0);
  const seemsStalled = !seemsIdle && held.length + asleep.length === 0 && now - movedAt >= stallMs;
  // A lane that sleeps moves at every wake, and that is no news.
  const lastMove = asleep.length > 0 ? 'asleep' : movedAt;
  const situation = seemsDone || seemsStalled ? `${crawl.epoch} ${crawl.state} ${isEnding} ${lastMove}` : '';
  const isNews = situation !== '' && situation !== last?.situation;
  if (!isNews && now < (last ? nextSweepAt(last, isStanding, movedAt) : crawl.seededAt + stallMs)) return crawl;

  const isThorough = seemsDone && (isNews || asleep.length === 0 || crawl.state === 'stopping');
  if (isThorough && isEnding) await endLeftovers(engine, crawl);
  const still = isThorough ? all : all.filter((lane) => !held.includes(lane) && !asleep.includes(lane));
  const counts = await countLanes(engine, crawl, still);
  const stalled = still.filter((_, index) => counts[index]!.pending > 0);
  const rows = counts.reduce((sum, count) => sum + count.rows, 0);
  const isDry = still.length === all.length && stalled.length === 0;
  if (isDry && !isStanding) return finishIfDone(engine, crawl, rows);

  const isAwaited = (lane: number): boolean => held.includes(lane) || asleep.includes(lane);
  const lost = stalled.filter((lane) => !isAwaited(lane) && !known.get(lane)?.state.lentTo?.some(isAwaited));
  await wake(engine, crawl, lost, true);
  const sweep: LastSweep = {
    situation: situation || (last?.situation ?? ''),
    repeatAt: now + Math.max(stallMs, rows * REST_PER_ROW_MS),
    idle: isDry ? { at: now, queued: queued ?? 0 } : undefined,
  };
  await records.put(SWEEPS, [{ name: crawl.id, value: sweep }]);
  return crawl;
}

function nextSweepAt({ repeatAt, idle }: LastSweep, isStanding: boolean, movedAt: number): number {
  if (!idle || !isStanding) return repeatAt;
  return Math.max(repeatAt, idle.at + Math.min(LONGEST_IDLE_REST_MS, idle.at - movedAt));
}

async function wake(engine: Engine, crawl: Crawl, lanes: number[], resend: boolean): Promise<void> {
  const parcels = lanes.map((lane) => ({ crawl: crawl.id, lane, tickets: [], resend: resend || undefined }));
  await sendParcels(engine, parcels);
}
