// What runs in a callback thread: a copy of one crawl's spider, which is handed pages and gives back what came of them.
import { parentPort, workerData } from 'node:worker_threads';
import type { Records } from '../../../backend/ports.ts';
import type { CallbackJob } from '../../../engine/callbacks/callback-threads.ts';
import { createCallbacks } from '../../../engine/callbacks/callbacks.ts';
import { createContexts } from '../../../engine/callbacks/contexts.ts';
import type { Hooks } from '../../../engine/feature.ts';
import type { Row } from '../../../engine/ledger/rows.ts';
import { systemClock } from '../../../engine/time.ts';
import '../../../features/index.ts';
import { logUncaughtErrors } from '../../../features/monitoring/metrics/index.ts';
import { importSpider } from '../../../spider/loader/import.ts';
import { atLeast, type LogSink } from '../../../spider/logger.ts';
import { hasToldDepth } from '../../../spider/page.ts';
import { spiderOf } from '../../compose.ts';
import { transferable } from '../transferable.ts';
import {
  plainError,
  STORE_CALLS,
  type CallbackThreadData,
  type FromCallbackThread,
  type ToCallbackThread,
} from './messages.ts';

const { crawl, compiled } = workerData as CallbackThreadData;
const send = (message: FromCallbackThread): void => parentPort!.postMessage(message);
const log: LogSink = (line) => send({ kind: 'log', line: transferable(line) });

const storing = new Map<number, (result: unknown) => void>();
let storeCalls = 0;

function askWorker(call: (typeof STORE_CALLS)[number], ...given: unknown[]): Promise<unknown> {
  return new Promise((resolve) => {
    storing.set(++storeCalls, resolve);
    send({ kind: 'store', id: storeCalls, call, given });
  });
}

async function serve(): Promise<void> {
  const spider = (await spiderOf(crawl, () => importSpider(compiled!)))!;
  const records = Object.fromEntries(STORE_CALLS.map((call) => [call, askWorker.bind(undefined, call)])) as object;
  const contexts = createContexts(crawl, records as Records, atLeast(crawl.settings.logLevel ?? 'info', log), spider);
  const toldDepth = new WeakSet<Buffer>();
  const afterPage: Hooks['afterPage'] = (page) => (hasToldDepth(page) && toldDepth.add(page.body), []);
  const callbacks = createCallbacks(spider, [{ afterPage }], contexts, systemClock);
  const running = new Map<number, AbortController>();

  async function run(id: number, { request, depth, response }: CallbackJob): Promise<void> {
    const { signal } = running.set(id, new AbortController()).get(id)!;
    const body = Buffer.from(response.body.buffer, response.body.byteOffset, response.body.length);
    try {
      const outcome = await callbacks.parse({ request, depth } as Row, { ...response, body }, signal);
      const { items, drops = [], requests, given, error } = outcome;
      const report = { items, drops, requests, given, hasToldDepth: toldDepth.has(body) };
      send({ kind: 'ran', id, report, error: error && plainError(error) });
    } catch {
      // It was aborted, or gave something that cannot be copied to another thread.
      send({ kind: 'ran', id });
    } finally {
      running.delete(id);
    }
  }

  parentPort!.on('message', (message: ToCallbackThread) => {
    if (message.kind === 'run') return void run(message.id, message.job);
    if (message.kind === 'abort') return running.get(message.id)?.abort();
    storing.get(message.id)!(message.result);
    storing.delete(message.id);
  });
  send({ kind: 'ready' });
}

logUncaughtErrors(log);
serve().catch(() => process.exit(1));
