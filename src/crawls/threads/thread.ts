// What runs in a worker's thread: it loads spiders, polls for work and reports to its supervisor.
import { existsSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import type { Records } from '../../backend/ports.ts';
import { Pipelines } from '../../engine/callbacks/pipelines.ts';
import { changeCrawl, settingsOf, type Crawl } from '../../engine/crawl/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Handler } from '../../engine/handler.ts';
import { pollForWork } from '../../engine/worker/polling.ts';
import { captureConsole, logUncaughtErrors } from '../../features/monitoring/metrics/index.ts';
import { BrowserHealth } from '../../features/render/index.ts';
import type { Spider } from '../../spider/definition.ts';
import { opensOrCloses } from '../../spider/items/pipeline.ts';
import { importSpider, type CompiledSpider } from '../../spider/loader/import.ts';
import type { LogSink } from '../../spider/logger.ts';
import { DraglineError, messageOf } from '../../util/errors.ts';
import { chooseSpider } from '../choose-spider.ts';
import { createEngine } from '../compose.ts';
import { openBackend } from '../open-backend.ts';
import { CallbackPool, whileCoresAreFree, type MayGrow } from './callbacks/pool.ts';
import { mayKeepState } from './callbacks/state.ts';
import type { Instruction, ThreadData, ThreadMessage } from './supervised-thread.ts';
import { threadsAtWork, threadSlotAt } from './thread-slot.ts';
import { receiveThreadData } from './thread-start.ts';
import { transferable } from './transferable.ts';

const HEARTBEAT_MS = 250;
/** Allows for work of our own between two beats, on a busy machine. */
const SLACK_MS = 3000;

const data = receiveThreadData() as ThreadData;
const { backendOptions, number, threads = 1, heartbeat, unloadable, compiled } = data;
const report = (message: ThreadMessage): void => parentPort!.postMessage(message);
const log: LogSink = (line) => report({ kind: 'log', line: transferable(line) });
const complainedOf = new Set<string>();
const pools = new Map<string, Int32Array>();
const sources = new WeakMap<Spider, CompiledSpider | undefined>();
let longestCallbackMs: number | undefined;

/** No request is to blame if a spider's file ends the thread, so without this it would be restarted for ever. */
async function watchedLoading<Loaded>(crawl: string, load: () => Promise<Loaded>): Promise<Loaded> {
  const crash = unloadable.get(crawl);
  if (crash) {
    throw new DraglineError(
      `The spider failed to load: the worker ${crash}. Mend the code outside its callbacks, and start again.`,
    );
  }
  report({ kind: 'loading', crawl });
  return load().finally(() => report({ kind: 'loaded', crawl }));
}

/** So that whoever watches the crawl learns why it does not move. */
async function noteLoadProblem(records: Records, crawl: Crawl, problem: string | undefined): Promise<void> {
  const loadProblem = problem?.slice(0, 2000);
  if (loadProblem !== crawl.loadProblem && !crawl.finish) await changeCrawl(records, crawl.id, () => ({ loadProblem }));
}

async function findSpider(records: Records, crawl: Crawl): Promise<Spider | undefined> {
  if (compiled && compiled.codeHash === crawl.codeHash && !crawl.retriedAt) {
    await noteLoadProblem(records, crawl, undefined);
    const spider = await watchedLoading(crawl.id, () => importSpider(compiled));
    sources.set(spider, compiled);
    return spider;
  }
  try {
    const source = compiled?.file ?? (crawl.file && existsSync(crawl.file) ? crawl.file : crawl.spider);
    const chosen = await watchedLoading(crawl.id, () => chooseSpider(source, backendOptions.state));
    if (chosen.compiled?.codeHash !== crawl.codeHash && !complainedOf.has(crawl.id)) {
      log({
        level: 'warn',
        crawl: crawl.id,
        message: `The spider has changed since ${crawl.id} began. This worker runs it as it is now.`,
      });
      complainedOf.add(crawl.id);
    }
    await noteLoadProblem(records, crawl, undefined);
    sources.set(chosen.spider, chosen.compiled);
    return chosen.spider;
  } catch (error) {
    if (data.crawl || !(error instanceof DraglineError)) throw error;
    if (!complainedOf.has(crawl.id))
      log({ level: 'error', crawl: crawl.id, message: `Leaving ${crawl.id} to others. ${error.message}` });
    complainedOf.add(crawl.id);
    await noteLoadProblem(records, crawl, error.message);
    return undefined;
  }
}

function notingPipelines(spider: Spider | undefined): Spider | undefined {
  if (spider && opensOrCloses(spider.pipelines)) report({ kind: 'holds-pipelines' });
  return spider;
}

/** With `--threads`, callback threads take the place of those that have no lane of the crawl. */
function callbackThreadsFor(engine: Engine, crawl: Crawl, spider: Spider): CallbackPool | undefined {
  // What is printed in such a thread could not be told from what page it came, nor have its secrets hidden.
  if (data.capturesConsole || opensOrCloses(spider.pipelines)) return undefined;
  const own = { crawl, compiled: sources.get(spider) };
  let keepsState: boolean | undefined;
  const unasked: MayGrow = (started, busyCores) =>
    whileCoresAreFree(started, busyCores) && !(keepsState ??= mayKeepState(spider, own.compiled));
  const asked: MayGrow = (started) => (started + 2) * threadsAtWork(pools.get(crawl.id)!) <= threads;
  return new CallbackPool(engine, own, data.threads === undefined ? unasked : asked);
}

/** Resolves at the supervisor's next instruction of that kind. */
function ask(question: ThreadMessage, answer: Instruction['kind']): Promise<void> {
  return new Promise((resolve) => {
    parentPort!.on('message', function hear({ kind }: Instruction) {
      if (kind !== answer) return;
      parentPort!.off('message', hear);
      resolve();
    });
    report(question);
  });
}

async function joinPool(crawl: string): Promise<void> {
  while (!pools.has(crawl)) await ask({ kind: 'joining', crawl }, 'pool');
}

/** The spider's closed() may rely on what the pipelines of any thread have written. */
function closingAllPipelines(handler: Handler, crawl: string): Handler {
  return {
    ...handler,
    finished: (...how) => ask({ kind: 'finishing', crawl }, 'may-finish').then(() => handler.finished(...how)),
  };
}

async function work(): Promise<void> {
  const stopping = new AbortController();
  parentPort!.on('message', (instruction: Instruction) => {
    if (instruction.kind === 'stop') stopping.abort();
    else if (instruction.kind === 'pool') pools.set(instruction.crawl, instruction.cells);
    else if (instruction.kind === 'close-pipelines')
      void Pipelines.closeAll(instruction.crawl).then(() => report({ kind: 'pipelines-closed' }));
  });
  const { backend, timing } = (await openBackend(backendOptions, log)).engine;
  const engine: Engine = createEngine({
    backend,
    timing,
    log,
    findSpider: (crawl) => findSpider(backend.records, crawl).then(notingPipelines),
    threadsFor: (crawl, spider) => callbackThreadsFor(engine, crawl, spider),
  });
  const handlerFor: typeof engine.handlerFor = async (crawl) => {
    const [handler] = await Promise.all([engine.handlerFor(crawl), joinPool(crawl.id)]);
    longestCallbackMs = Math.max(longestCallbackMs ?? 0, settingsOf(crawl).callbackTimeoutMs);
    beat();
    report({ kind: 'ready' });
    return handler && closingAllPipelines(handler, crawl.id);
  };
  const threadEngine = { ...engine, handlerFor, threadSlot: threadSlotAt(number, threads, pools) };
  const health = new BrowserHealth(engine.clock, log);
  const options = { signal: stopping.signal, crawl: data.crawl, spider: data.spider };
  const isFitFor = (crawl: Crawl): boolean => health.isFitFor(crawl);
  try {
    if (data.crawl) return await pollForWork(threadEngine, options);
    while (!stopping.signal.aborted) {
      await pollForWork(threadEngine, { ...options, isFitFor }).catch((error) => health.excuse(error));
    }
  } finally {
    await backend.close();
  }
}

function beat(): void {
  Atomics.store(heartbeat, 0, (longestCallbackMs ?? 60_000) + SLACK_MS);
}

if (data.capturesConsole) captureConsole(log);
setInterval(beat, HEARTBEAT_MS);
logUncaughtErrors(log);
void work()
  .then(
    () => report({ kind: 'done' }),
    (error: unknown) =>
      report({
        kind: 'fatal',
        ...(error instanceof DraglineError
          ? { problem: error.problem, hint: error.hint, code: error.code }
          : { problem: messageOf(error), stack: (error as Error).stack }),
      }),
  )
  .finally(() => process.exit());
