import pMap from 'p-map';
import type { Counts } from '../backend/ports.ts';
import { pageCapEnding } from './worker/caps.ts';
import { completeCensus } from './census.ts';
import { addToCounters, count, countEnded, readStatistics } from './counters.ts';
import {
  changeCrawl,
  lanesOf,
  readCrawl,
  reopened,
  settingsOf,
  type Crawl,
  type Finish,
  type Problem,
} from './crawls.ts';
import { DUPLICATE } from './drops.ts';
import { freshId, type Engine } from './engine.ts';
import { Lease } from './lease.ts';
import { ended, type Ending, type Row } from './rows.ts';
import { sleep } from './time.ts';
import { judge } from './verdict.ts';
import { WaitingRoom } from './waiting-room.ts';

const PROBLEMS_PER_REASON = 3;
const MAX_PROBLEMS = 30;

export function countLanes(
  engine: Engine,
  crawl: Crawl,
  lanes: number[],
): Promise<{ rows: number; pending: number }[]> {
  return pMap(lanes, (lane) => engine.backend.ledger.count(crawl.id, lane), { concurrency: 8 });
}

/** Ends the rows that a stop or the page cap has left with no future. */
export async function endLeftovers(engine: Engine, crawl: Crawl): Promise<void> {
  const { ledger, records } = engine.backend;
  const ending: Ending = crawl.stop ? { state: 'skipped', ...crawl.stop } : pageCapEnding(settingsOf(crawl));
  for (const lane of lanesOf(crawl)) {
    for await (const pending of ledger.scan<Row>(crawl.id, lane, 'pending')) {
      const doomed = pending.filter((row) => crawl.stop ?? !row.request.asset);
      if (doomed.length === 0) continue;
      const rows = doomed.map((row) => ended(row, ending, engine.clock.now()));
      const updated = await ledger.update(crawl.id, rows);
      const counts: Counts = {};
      for (const [index, row] of rows.entries()) if (updated[index]) countEnded(counts, row);
      await addToCounters(records, crawl.id, counts);
      await sleep(engine.clock, 0);
    }
  }
}

/**
 * The second of two passes, after a first that found `rows` rows and none pending. A pass is no snapshot, but rows
 * are never removed and children are claimed before their parent ends: if both agree, nothing was left between them.
 * `crawl` was read before the first pass.
 */
export async function finishIfDone(engine: Engine, crawl: Crawl, rows: number): Promise<Crawl | undefined> {
  const { tally, problems, parts } = await takeStock(engine, crawl);
  const isDone = (tally.accepted ?? 0) === rows && (tally.ended ?? 0) === rows;
  if (!isDone) return crawl;

  const census = await completeCensus(engine.backend, crawl, parts);
  count(tally, 'items', -census.duplicates);
  count(tally, `discarded/${DUPLICATE}`, census.duplicates);
  const verdict = await judge(engine.backend.records, crawl, census);

  const at = engine.clock.now();
  const reason =
    crawl.stop?.reason ?? (tally.failedStarts ? 'start-failed' : tally['skipped/max-pages'] ? 'max-pages' : 'finished');
  const finish: Finish = {
    at,
    reason,
    tally,
    census,
    verdict,
    problems,
    announced: false,
    recheckAt: at + engine.timing.lateWriteMs,
  };
  return changeCrawl(engine.backend.records, crawl.id, (current) =>
    current.epoch === crawl.epoch && !current.finish
      ? { state: 'finished', finish, outageSince: undefined }
      : undefined,
  );
}

/** Runs the spider's closed() and, much later, looks for writes that landed after the finish. */
export async function afterFinish(engine: Engine, crawl: Crawl): Promise<Crawl | undefined> {
  if (!crawl.finish?.announced) return announce(engine, crawl);
  if (engine.clock.now() < (crawl.finish.recheckAt ?? Infinity)) return crawl;

  const counts = await countLanes(engine, crawl, lanesOf(crawl));
  const total = counts.reduce((sum, { rows }) => sum + rows, 0);
  const isUnchanged = total === (crawl.finish.tally.accepted ?? 0) && counts.every(({ pending }) => pending === 0);
  if (isUnchanged) for (const lane of lanesOf(crawl)) await new WaitingRoom(engine, crawl.id, lane).clear();
  return changeFinished(engine, crawl, (current) =>
    isUnchanged ? { finish: { ...current.finish!, recheckAt: undefined } } : reopened(current),
  );
}

interface Stock extends Pick<Finish, 'tally' | 'problems'> {
  /** The parts whose items count. */
  parts: Set<string>;
}

async function takeStock(engine: Engine, crawl: Crawl): Promise<Stock> {
  const parts = new Set<string>();
  const tally: Counts = {};
  const problems: Problem[] = [];
  const note = (row: Row): void => {
    count(tally, 'accepted');
    if (row.state === 'pending') return;
    countEnded(tally, row);
    if (row.items && row.part?.startsWith('items/')) parts.add(row.part);
    const { state, reason = '', detail } = row;
    const isTelling = state === 'failed' || (state === 'skipped' && row.seed);
    if (!isTelling || problems.length >= MAX_PROBLEMS) return;
    if (problems.filter((problem) => problem.reason === reason).length >= PROBLEMS_PER_REASON) return;
    problems.push({ url: row.request.url.slice(0, 300), state, reason, detail });
  };
  const scanLane = async (lane: number): Promise<void> => {
    for await (const rows of engine.backend.ledger.scan<Row>(crawl.id, lane)) {
      rows.forEach(note);
      await sleep(engine.clock, 0);
    }
  };
  await pMap(lanesOf(crawl), scanLane, { concurrency: 8 });
  return { tally, problems, parts };
}

/** A lease keeps it to one keeper, and a crash leaves it for the next, so closed() runs at least once. */
async function announce(engine: Engine, crawl: Crawl): Promise<Crawl | undefined> {
  const { records } = engine.backend;
  const handler = await engine.handlerFor(crawl);
  if (!handler) return crawl;
  let lease: Lease<number> | undefined;
  try {
    lease = await Lease.take<number>(engine, {
      folder: 'closing',
      name: crawl.id,
      owner: freshId(engine),
      begin: (crashes = 0, lapsed) => (lapsed ? crashes + 1 : 0),
    });
    let current = lease && (await readCrawl(records, crawl.id));
    if (!lease || !current) return crawl;
    if (current.finish && !current.finish.announced) {
      if (lease.snapshot() < settingsOf(current).maxCrashes) {
        await handler.finished(current.finish.reason, await readStatistics(records, current));
      } else {
        engine.log({
          level: 'error',
          crawl: crawl.id,
          message: 'Gave up on closed(), which keeps killing its worker.',
        });
      }
      current = await changeFinished(engine, current, ({ finish }) => ({ finish: { ...finish!, announced: true } }));
    }
    await lease.release(0);
    return current;
  } finally {
    lease?.abandon();
    await handler.close();
  }
}

/** Changes nothing if the crawl has been reopened meanwhile. */
function changeFinished(
  engine: Engine,
  crawl: Crawl,
  change: (current: Crawl) => Partial<Crawl>,
): Promise<Crawl | undefined> {
  return changeCrawl(engine.backend.records, crawl.id, (current) =>
    current.finish && current.epoch === crawl.epoch ? change(current) : undefined,
  );
}
