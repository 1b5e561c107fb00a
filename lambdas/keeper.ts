import type { ScheduledEvent, SQSEvent } from 'aws-lambda';
import { keepCrawls } from '../src/compose.ts';
import { followCrawls } from '../src/engine/rounds.ts';
import { sinkFollowers } from '../src/runner/sinks.ts';
import type { Spider } from '../src/spider/spider.ts';
import { bodiesOf, lazyRuntime } from './setup.ts';

/** The next round starts a minute after this one, and goes on from where it stopped. */
const DELIVERY_MS = 45_000;

/**
 * Forwards the timer queue's messages as they fall due. On a schedule it makes the keeper's round, and then
 * delivers items to databases.
 */
export function keeperHandler(spiders: readonly Spider[]): (event: SQSEvent | ScheduledEvent) => Promise<void> {
  const open = lazyRuntime(spiders);
  return async (event) => {
    const { backend, runtime } = open();
    if ('Records' in event) return backend.queue.forward(bodiesOf(event));
    try {
      await keepCrawls(runtime);
    } finally {
      await followCrawls(runtime.engine, (engine, crawl) => sinkFollowers(engine, crawl, isServer), DELIVERY_MS);
    }
  };
}

/** A SQLite file is on the machine whose command named it. */
function isServer({ kind }: { kind: string }): boolean {
  return kind !== 'sqlite';
}
