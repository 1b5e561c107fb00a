import type { Context, SQSEvent } from 'aws-lambda';
import { workOnParcels } from '../src/compose.ts';
import type { Spider } from '../src/spider/spider.ts';
import { bodiesOf, lazyRuntime } from './setup.ts';

/** Works on one batch of the request queue. If it throws, the whole batch comes again. */
export function fetchHandler(spiders: readonly Spider[]): (event: SQSEvent, context: Context) => Promise<void> {
  const open = lazyRuntime(spiders);
  // Some emulators report more time than the function has.
  const timeoutMs = Number(process.env.DRAGLINE_FUNCTION_TIMEOUT_MS ?? Infinity);
  return async (event, context) =>
    workOnParcels(open().runtime, bodiesOf(event), Math.min(context.getRemainingTimeInMillis(), timeoutMs));
}
