import type { ScheduledEvent, SQSEvent } from 'aws-lambda';
import { keepCrawls } from '../src/compose.ts';
import type { Spider } from '../src/spider/spider.ts';
import { bodiesOf, lazyRuntime } from './setup.ts';

/** Forwards the timer queue's messages as they fall due, and makes the keeper's round on a schedule. */
export function keeperHandler(spiders: readonly Spider[]): (event: SQSEvent | ScheduledEvent) => Promise<void> {
  const open = lazyRuntime(spiders);
  return async (event) =>
    'Records' in event ? open().backend.queue.forward(bodiesOf(event)) : keepCrawls(open().runtime);
}
