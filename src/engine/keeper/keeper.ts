// The keeper wakes lanes that have stalled, carries out retries, and decides that a crawl has finished.
import { isDeepStrictEqual } from 'node:util';
import type { Records } from '../../backend/ports.ts';
import { stopCrawl } from '../crawl/control.ts';
import { readStatistics } from '../crawl/counters.ts';
import { isOutOfTime, lanesOf, listActiveCrawls, readCrawl, type Crawl } from '../crawl/crawls.ts';
import { onAccount } from '../crawl/spending.ts';
import type { Engine } from '../engine.ts';
import { readLanes, type LaneRecord } from '../lanes/lane-records.ts';
import { catchUpWith, isHeld } from '../lanes/lease.ts';
import { sendMessages } from '../lanes/messages.ts';
import { inInstalments, type Walk } from '../ledger/walk.ts';
import { wallTime } from '../time.ts';
import { isEventDue, sendFinishEvent } from './finish-event.ts';
import { afterFinish, countLanes, endLeftovers, finishIfDone } from './finish.ts';
import { releaseLast } from './last-rows.ts';
import { carryOutRetry } from './retry.ts';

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
/** While lanes are at work and no message seemed lost, it rests for at least this many of the engine's `stallMs`. */
const STALLS_AT_REST = 10;
/** A standing crawl's count is repeated after as long as it had been idle, up to this. */
const LONGEST_IDLE_REST_MS = 86_400_000;
/** Of a round's time, however many crawls there are. */
const LEAST_SHARE_MS = 1000;

/** When a standing crawl's last count began, if that found nothing to do. */
export async function lastIdleAt(records: Records, crawl: string): Promise<number | undefined> {
  return (await records.get<LastSweep>(SWEEPS, crawl))?.value.idle?.at;
}

function needsKeeping(crawl: Crawl, now: number): boolean {
  const { state, finish, deleting } = crawl;
  if (deleting) return false;
  if (isEventDue(crawl, now)) return true;
  return finish ? !finish.announced || now >= (finish.recheckAt ?? Infinity) : state !== 'paused';
}

/** One crawl's trouble does not keep the others from being looked at, and nor does its size. */
export async function keepAll(
  engine: Engine,
  deadline = Infinity,
  serves: (crawl: Crawl) => boolean = () => true,
): Promise<void> {
  const { backend, clock } = engine;
  const crawls = (await listActiveCrawls(backend.records)).filter(
    (crawl) => serves(crawl) && needsKeeping(crawl, clock.now()),
  );
  const failures: unknown[] = [];
  for (const [index, { id }] of crawls.entries()) {
    const shareMs = Math.max(LEAST_SHARE_MS, (deadline - clock.now()) / (crawls.length - index));
    await keep(engine, id, clock.now() + shareMs).catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

/**
 * Restarts a crawl's stalled lanes, and finishes it if nothing is left. Any number of keepers may run at once.
 * A count that has not ended by `deadline` is left for the next keeper to go on with.
 */
export function keep(engine: Engine, id: string, deadline = Infinity): Promise<Crawl | undefined> {
  return onAccount(engine, [id], () => lookAfter(engine, id, deadline));
}

async function lookAfter(engine: Engine, id: string, deadline: number): Promise<Crawl | undefined> {
  const { records } = engine.backend;
  let crawl = await readCrawl(records, id);
  if (crawl?.retry) crawl = await carryOutRetry(engine, id);
  if (crawl?.retry ?? crawl?.deleting) return crawl;
  if (crawl?.state === 'running' && isOutOfTime(crawl, wallTime(engine.clock))) {
    crawl = await stopCrawl(records, id, { reason: 'max-time' });
  }
  // A crawl has epoch 0 until its first seeds are in.
  if ((crawl?.state === 'running' && crawl.epoch > 0) || crawl?.state === 'stopping')
    crawl = await watch(engine, crawl, deadline);
  if (crawl?.finish) crawl = await sendFinishEvent(engine, crawl);
  return crawl?.finish ? afterFinish(engine, crawl, deadline) : crawl;
}

async function watch(engine: Engine, crawl: Crawl, deadline: number): Promise<Crawl | undefined> {
  const { records } = engine.backend;
  const { stallMs } = engine.timing;
  const known = await readLanes(records, crawl.id);
  catchUpWith(engine, known.values());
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
  const isAwaited = (lane: number): boolean => held.includes(lane) || asleep.includes(lane);
  const still = isThorough ? all : all.filter((lane) => !isAwaited(lane));

  async function sweep(walk: Walk): Promise<Crawl | undefined> {
    if (isThorough && isEnding) {
      await endLeftovers(engine, walk, crawl);
      // A worker that has yet to hear of the end may have taken a lane meanwhile, and be about to add rows.
      if (!isDeepStrictEqual(await readLanes(records, crawl.id), known)) return crawl;
    }
    const { rows, withPending } = await countLanes(engine, walk, crawl, still);
    const isDry = still.length === all.length && withPending.length === 0;
    if (isDry && !isStanding)
      return (await releaseLast(engine, crawl)) ? crawl : finishIfDone(engine, walk, crawl, rows);

    const lost = withPending.filter((lane) => !isAwaited(lane) && !known.get(lane)?.state.lentTo?.some(isAwaited));
    await wake(engine, crawl, lost, true);
    const isAllWell = held.length > 0 && lost.length === 0;
    const value: LastSweep = {
      situation: situation || (last?.situation ?? ''),
      repeatAt: now + Math.max(stallMs * (isAllWell ? STALLS_AT_REST : 1), rows * REST_PER_ROW_MS),
      idle: isDry ? { at: now, queued: queued ?? 0 } : undefined,
    };
    await records.put(SWEEPS, [{ name: crawl.id, value }]);
    return crawl;
  }

  // Seeds may join a standing crawl faster than it can be counted, but only a finish depends on the epoch.
  const occasion = situation || (isStanding ? 'standing' : `${crawl.epoch} routine`);
  return (await inInstalments(engine, { crawl: crawl.id, occasion, deadline }, sweep)) ?? crawl;
}

function nextSweepAt({ repeatAt, idle }: LastSweep, isStanding: boolean, movedAt: number): number {
  if (!idle || !isStanding) return repeatAt;
  return Math.max(repeatAt, idle.at + Math.min(LONGEST_IDLE_REST_MS, idle.at - movedAt));
}

async function wake(engine: Engine, crawl: Crawl, lanes: number[], resend: boolean): Promise<void> {
  const messages = lanes.map((lane) => ({ crawl: crawl.id, lane, tickets: [], resend: resend || undefined }));
  await sendMessages(engine, messages);
}
