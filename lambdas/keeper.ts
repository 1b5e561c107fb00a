import type { ScheduledEvent, SQSEvent } from 'aws-lambda';
import { keepCrawls } from '../src/compose.ts';
import { followCrawls } from '../src/engine/rounds.ts';
import { tidyUp } from '../src/lifecycle/upkeep.ts';
import { sinkFollowers } from '../src/runner/sinks.ts';
import { deployedSpiders } from '../src/schedules/spiders.ts';
import { fireSchedules } from '../src/schedules/rounds.ts';
import type { Spider } from '../src/spider/spider.ts';
import { bodiesOf, lazyRuntime } from './setup.ts';

/** The next round starts a minute after this one, and goes on from where it stopped. */
const ROUND_MS = 45_000;

/**
 * Forwards the timer queue's messages as they fall due. Every minute it makes the keeper's round and starts the runs
 * that are due, and then delivers items to databases and deletes what is to go.
 */
export function keeperHandler(spiders: readonly Spider[]): (event: SQSEvent | ScheduledEvent) => Promise<void> {
  const open = lazyRuntime(spiders);
  return async (event) => {
    const { backend, runtime } = open();
    if ('Records' in event) return backend.queue.forward(bodiesOf(event));
    const { engine } = runtime;
    // No step's failure keeps the others from being taken.
    const results = [
      ...(await Promise.allSettled([keepCrawls(runtime)])),
      ...(await Promise.allSettled([fireSchedules(engine, deployedSpiders(spiders))])),
      ...(await Promise.allSettled([
        followCrawls(engine, (_, crawl) => sinkFollowers(engine, crawl, isServer), ROUND_MS),
        tidyUp(engine, AbortSignal.timeout(ROUND_MS)),
      ])),
    ];
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  };
}

/** A SQLite file is on the machine whose command named it. */
function isServer({ kind }: { kind: string }): boolean {
  return kind !== 'sqlite';
}
