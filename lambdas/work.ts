import type { Context, SQSEvent } from 'aws-lambda';
import { chargeDelivery, timeInvocation } from '../src/backend/aws/index.ts';
import { MB_FOR_A_CORE } from '../src/backend/prices.ts';
import { workOnMessages, type Runtime } from '../src/crawls/compose.ts';
import type { Crawl } from '../src/engine/crawl/crawls.ts';
import { onAccount } from '../src/engine/crawl/spending.ts';
import { readMessage } from '../src/engine/lanes/messages.ts';
import { Worker } from '../src/engine/worker/worker.ts';
import { WorkCounter } from '../src/features/monitoring/metrics/index.ts';
import type { Spider } from '../src/spider/definition.ts';
import { mayRender } from '../src/spider/settings/render.ts';
import { MemoryGuard } from './memory.ts';
import { logFailure, writeMetrics } from './reporting.ts';
import { bodiesOf, lazyRuntime } from './setup.ts';

/** Works on one batch of a request queue. If it throws, the whole batch comes again. */
export type WorkHandler = (event: SQSEvent, context: Context) => Promise<void>;

export function workHandler(spiders: readonly Spider[], { hasBrowser }: { hasBrowser: boolean }): WorkHandler {
  const counter = new WorkCounter();
  const memoryMb = Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE);
  const open = lazyRuntime(spiders, memoryMb > 0 ? [counter, new MemoryGuard(memoryMb)] : [counter]);
  // Some emulators report more time than the function has.
  const timeoutMs = Number(process.env.DRAGLINE_FUNCTION_TIMEOUT_MS ?? Infinity);
  let own: Runtime | undefined;
  return async (event, context) => {
    const { stack, backend, runtime } = open();
    // A crawl that was resumed with render on has messages in the wrong queue, which are passed on.
    const serves = ({ settings }: Crawl): boolean =>
      hasBrowser || !backend.queue.hasRenderQueue || !mayRender(settings);
    // A browser's processes are not in that time, and have none to spare.
    if (memoryMb > 0 && !hasBrowser) runtime.engine.busyMs ??= () => busyMsIn(memoryMb);
    const working = (own ??= { ...runtime, worker: new Worker(runtime.engine, serves) });
    const bodies = bodiesOf(event);
    const crawls = new Set<string>();
    try {
      for (const body of bodies) crawls.add(readMessage(body).crawl);
      await timeInvocation(() =>
        onAccount(runtime.engine, [...crawls], () => {
          chargeDelivery(bodies, true);
          return workOnMessages(working, bodies, Math.min(context.getRemainingTimeInMillis(), timeoutMs));
        }),
      );
    } catch (error) {
      logFailure(error, crawls);
    } finally {
      writeMetrics(stack, counter.take());
    }
  };
}

/** A function has a share of a core in proportion to its memory, and its one thread can use no more than a whole. */
function busyMsIn(memoryMb: number): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000 / Math.min(1, memoryMb / MB_FOR_A_CORE);
}
