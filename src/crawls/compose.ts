// Puts a backend, a spider and the features together, into an engine and each crawl's handler.
import type { Backend } from '../backend/ports.ts';
import type { CallbackThreads } from '../engine/callbacks/callback-threads.ts';
import { createCallbacks } from '../engine/callbacks/callbacks.ts';
import { createContexts } from '../engine/callbacks/contexts.ts';
import type { Crawl } from '../engine/crawl/crawls.ts';
import { isSeededHost } from '../engine/crawl/seeding.ts';
import { CLOUD_TIMING, type Engine, type Timing } from '../engine/engine.ts';
import type { Hooks } from '../engine/feature.ts';
import type { Handler } from '../engine/handler.ts';
import { keepAll } from '../engine/keeper/keeper.ts';
import { systemClock } from '../engine/time.ts';
import { Worker } from '../engine/worker/worker.ts';
import { keepLine, storeJournals } from '../features/monitoring/journal/index.ts';
import { createHttp } from '../http/index.ts';
import { readReach } from '../http/network/reach.ts';
import { createRobots } from '../http/robots.ts';
import { limitIdleConnections } from '../http/transport/pool.ts';
import { builtInSpider } from '../spider/builtin.ts';
import { spiderFromData } from '../spider/data/index.ts';
import type { Spider } from '../spider/definition.ts';
import { atLeast, type LogSink } from '../spider/logger.ts';
import { domainFilter } from '../spider/url/scope.ts';
import { FEATURES } from './features.ts';

export interface EngineOptions {
  backend: Backend;
  timing: Timing;
  log: LogSink;
  /** Added to every crawl, outside the features' own. */
  hooks?: Hooks[];
  /** The crawl's spider, unless it is built in or written as data. */
  findSpider(this: void, crawl: Crawl): Spider | undefined | Promise<Spider | undefined>;
  threadsFor?(this: void, crawl: Crawl, spider: Spider): CallbackThreads | undefined;
}

export function createEngine({ backend, timing, log, hooks, findSpider, threadsFor }: EngineOptions): Engine {
  const engine: Engine = {
    backend,
    timing,
    log: (line) => log(keepLine(engine, line)),
    clock: systemClock,
    random: Math.random,
    async handlerFor(crawl) {
      const spider = await spiderOf(crawl, findSpider);
      return spider && createHandler(engine, crawl, spider, hooks, threadsFor?.(crawl, spider));
    },
  };
  return engine;
}

export async function spiderOf(crawl: Crawl, findSpider: EngineOptions['findSpider']): Promise<Spider | undefined> {
  const builtIn = crawl.codeHash === undefined ? builtInSpider(crawl.spider) : undefined;
  return crawl.definition ? spiderFromData(crawl.definition) : (builtIn ?? findSpider(crawl));
}

export async function createHandler(
  engine: Engine,
  crawl: Crawl,
  spider: Spider,
  outermost: Hooks[] = [],
  threads?: CallbackThreads,
): Promise<Handler> {
  const { clock } = engine;
  const { records, secrets } = engine.backend;
  const contexts = createContexts(crawl, records, atLeast(crawl.settings.logLevel ?? 'info', engine.log), spider);
  const { settings, args, store, log, request } = contexts.at();

  const cookies = { flush: () => http.flush(), refresh: () => http.refresh() };
  const redact = (text: string): string => http.redact(text);
  const context = { engine, crawl, spider, settings, log, contexts, cookies, redact };
  // The first is the outermost.
  const hooks = [...outermost];
  for (const feature of FEATURES.toReversed()) hooks.push(...((await feature.hooks?.(context)) ?? []));
  const http = createHttp({
    crawl: crawl.id,
    settings,
    records,
    secrets,
    clock,
    log,
    middleware: [...spider.middleware, ...hooks.flatMap((one) => one.middleware ?? [])],
    taps: hooks.flatMap((one) => one.tap ?? []),
    isSeeded: (hostname) => isSeededHost(records, crawl.id, hostname),
    reach: crawl.confined && (await readReach(records)),
    context: { args, store, request },
  });
  const callbacks = createCallbacks(spider, hooks, contexts, clock, threads);
  const robots = createRobots({ crawl: crawl.id, settings, records, clock, fetch: http.fetchPlain });
  const core: Handler = {
    ...callbacks,
    robots,
    allows: spider.allowedDomains?.length ? domainFilter(spider.allowedDomains) : () => true,
    staysOnSite: spider.stayOnSite ?? false,
    download: async ({ request }, turn) =>
      (request.sitemap && robots.copyOf?.(request.url)) ?? http.download(request, turn),
    refresh: http.refresh,
    flush: http.flush,
    close: () => callbacks.close().finally(http.close),
  };
  const handler = hooks.reduceRight((inner, one) => ({ ...inner, ...one.around?.(inner) }), core);
  return {
    ...handler,
    async parse(row, response, signal) {
      let outcome = await handler.parse(row, response, signal);
      for (const one of hooks) if (one.amend) outcome = await one.amend(row, outcome);
      return outcome;
    },
  };
}

/** With the open requests, the SDK's connections and look-ups, this keeps a function within its 1,024 descriptors. */
const IDLE_IN_A_FUNCTION = 192;

/** What a Lambda keeps between invocations. */
export interface Runtime {
  engine: Engine;
  worker: Worker;
}

type RuntimeOptions = Omit<EngineOptions, 'timing' | 'findSpider'> & { spiders: readonly Spider[] };

export function createRuntime({ spiders, ...options }: RuntimeOptions): Runtime {
  const findSpider = (crawl: Crawl): Spider | undefined => {
    const spider = spiders.find(({ name }) => name === crawl.spider);
    // A finished crawl lacks only its closed(), for which the keeper asks every minute.
    if (spider ?? crawl.finish) return spider;
    const message = `The spider ${crawl.spider} is not deployed. The crawl waits until it is, and loses nothing.`;
    engine.log({ level: 'error', crawl: crawl.id, message });
    return undefined;
  };
  const engine = createEngine({ ...options, findSpider, timing: CLOUD_TIMING });
  limitIdleConnections(IDLE_IN_A_FUNCTION);
  return { engine, worker: new Worker(engine) };
}

/** Rejects only if the backend failed or a message is unreadable. The whole batch must then come again. */
export function workOnMessages(runtime: Runtime, bodies: string[], timeLeftMs: number): Promise<void> {
  return runtime.worker.workOn(bodies, timeLeftMs).finally(() => storeJournals(runtime.engine));
}

export function keepCrawls({ engine }: Runtime, countingMs: number): Promise<void> {
  return keepAll(engine, engine.clock.now() + countingMs).finally(() => storeJournals(engine));
}
