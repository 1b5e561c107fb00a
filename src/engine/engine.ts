// The engine moves requests through the ledger and the queue, on any backend. It runs spiders only through a Handler.
// worker/ fetches, commit/ stores what came of it, and keeper/ mends stalls and finishes crawls.
import type { Backend, Clock } from '../backend/ports.ts';
import type { LogSink } from '../spider/logger.ts';
import type { Crawl } from './crawl/crawls.ts';
import type { Handler } from './handler.ts';
import type { ThreadSlot } from './worker/thread-slot.ts';

/** What every part of the engine is given. */
export interface Engine {
  backend: Backend;
  clock: Clock;
  timing: Timing;
  log: LogSink;
  random(): number;
  /** Undefined if this process does not have the crawl's spider. */
  handlerFor(crawl: Crawl): Promise<Handler | undefined>;
  /** Where the worker may have other threads than this one. */
  threadSlot?: ThreadSlot;
  /** Only in a function that may take more lanes: how long it has been computing, given its share of a core. */
  busyMs?(this: void): number;
  /** This process is outside a stack whose functions do the work too, and may reach what it cannot. */
  besideFunctions?: boolean;
}

export interface Timing {
  /** How long a lane stays locked after its worker has died. */
  leaseMs: number;
  /** How long a polling worker keeps a lane before offering it to others. */
  sliceMs: number;
  /** Results are stored after this many pages or this long, whichever comes first. */
  commitPages: number;
  commitMs: number;
  /** How often a worker looks at the crawl's switches and the deferred queue. */
  pollMs: number;
  /** How long the keeper gives a message to arrive. */
  stallMs: number;
  /** How late a dead worker's last write can land. */
  lateWriteMs: number;
  /** What a lane keeps in memory. The rest waits its turn in the deferred queue. */
  hostsPerLane: number;
  refsPerHost: number;
}

const IN_MEMORY = { hostsPerLane: 128, refsPerHost: 200 };

/** Calls are nearly free, so a crash should cost as little as it can. */
export const LOCAL_TIMING: Timing = {
  ...IN_MEMORY,
  leaseMs: 2000,
  sliceMs: 15_000,
  commitPages: 50,
  commitMs: 200,
  pollMs: 250,
  stallMs: 1000,
  lateWriteMs: 60_000,
};

/** Every call is billed. */
export const CLOUD_TIMING: Timing = {
  ...IN_MEMORY,
  leaseMs: 15_000,
  sliceMs: 60_000,
  commitPages: 100,
  commitMs: 60_000,
  pollMs: 2000,
  stallMs: 15_000,
  lateWriteMs: 900_000,
};

export function freshId(engine: Pick<Engine, 'random'>): string {
  const half = (): string =>
    Math.floor(engine.random() * 36 ** 8)
      .toString(36)
      .padStart(8, '0');
  return half() + half();
}
