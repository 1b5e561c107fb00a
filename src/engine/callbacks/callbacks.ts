// Runs a spider's code within its limits: callbacks, pipelines and extensions.
import type { Clock } from '../../backend/ports.ts';
import type { Spider } from '../../spider/definition.ts';
import { forbidsIndexing, noteToldDepth } from '../../spider/page.ts';
import { buildRequest, isRequest } from '../../spider/request/build.ts';
import type { Response } from '../../spider/response.ts';
import type { IsAbandoned } from '../../spider/store.ts';
import { parseSeedUrl } from '../../spider/url/resolve.ts';
import type { RequestError } from '../../util/errors.ts';
import { parseExact, type ExactObject } from '../../util/json/exact.ts';
import type { Hooks } from '../feature.ts';
import type { CallbackOutcome, Handler } from '../handler.ts';
import { isAuxiliary, SEEDING, type Row } from '../ledger/rows.ts';
import type { CallbackThreads } from './callback-threads.ts';
import type { Contexts } from './contexts.ts';
import { ExtensionEvents } from './events.ts';
import { blame } from './guarded.ts';
import { packItem, unpackItem } from './item-json.ts';
import { checkName, OutputCollector } from './output-collector.ts';
import { drain, takingTurns, type Take } from './outputs.ts';
import { Pipelines } from './pipelines.ts';

type Callbacks = Pick<
  Handler,
  'open' | 'start' | 'parse' | 'reprocess' | 'onError' | 'ended' | 'onIdle' | 'finished' | 'close'
>;

/** The side of a Handler that runs the spider's code. Whatever that code does, it costs one request at most. */
export function createCallbacks(
  spider: Spider,
  hooks: Hooks[],
  contexts: Contexts,
  clock: Clock,
  threads?: CallbackThreads,
): Callbacks {
  const { settings } = contexts;
  const limit = { clock, timeoutMs: settings.callbackTimeoutMs };
  const events = new ExtensionEvents(spider.extensions, limit);
  const pipelines = spider.pipelines.length > 0 ? new Pipelines(spider.pipelines, contexts, limit) : undefined;
  const refiner = (
    url: string | undefined,
    isAbandoned: IsAbandoned,
    given?: CallbackOutcome['given'],
  ): OutputCollector['refine'] =>
    pipelines &&
    ((item) => {
      given?.push(packItem(item));
      return pipelines.run(item, url, isAbandoned);
    });
  const ownCallbacks = new Map(hooks.flatMap((one) => Object.entries(one.callbacks ?? {})));
  const turn = takingTurns(clock);
  const named = { parse: spider.parse, ...spider.callbacks };

  async function collect(
    signal: AbortSignal,
    fill: Fill,
    response?: Response,
    timeoutMs = limit.timeoutMs,
  ): Promise<CallbackOutcome> {
    const collector = new OutputCollector(spider, settings);
    let error: RequestError | undefined;
    let hasGivenUp = false;
    // No timer fires while a callback holds the thread.
    let deadline = Infinity;
    const isAbandoned = (): boolean => hasGivenUp || performance.now() > deadline;
    const run: Run = (result, take = collector.take) => {
      deadline = performance.now() + timeoutMs;
      return drain(result, take, { clock, timeoutMs, signal, onGiveUp: () => void (hasGivenUp = true) });
    };
    try {
      await fill(run, collector, isAbandoned);
      deadline = Infinity;
    } catch (thrown) {
      error = blame(thrown);
    }
    signal.throwIfAborted();
    // Copies, since a callback that ran out of time may still be running.
    const requests = [...collector.requests];
    const outcome: CallbackOutcome = { items: [...collector.items], drops: [...collector.drops], requests, error };
    for (const one of hooks) {
      const side = one.sideLines?.(outcome, response);
      if (side) outcome.side = { ...outcome.side, ...side };
    }
    return outcome;
  }

  return {
    async open() {
      await events.emit('opened', contexts.at(), {});
    },

    start: (add, signal) =>
      collect(signal, async (run, collector, isAbandoned) => {
        collector.refine = refiner(undefined, isAbandoned);
        const take: Take = (output) => (isRequest(output) ? add(collector.checked(output)) : collector.take(output));
        await run(
          spider.startUrls.map((url) => buildRequest(parseSeedUrl(url))),
          take,
        );
        await run(spider.start?.(contexts.at(undefined, isAbandoned)), take);
      }),

    async parse({ request, depth, starts }, response, signal) {
      await turn();
      signal.throwIfAborted();
      const name = request.callback ?? 'parse';
      const own = ownCallbacks.get(name);
      // A page that may have killed a worker is watched here.
      const mayLeave = !own && !starts && !response.large && !response.rendered;
      const offered = mayLeave ? threads?.offer({ request, depth, response }, signal) : undefined;
      const report = offered && (await offered);
      signal.throwIfAborted();
      const given: CallbackOutcome['given'] = report?.given ?? (pipelines && !own ? [] : undefined);
      const fill: Fill = async (run, collector, isAbandoned) => {
        const page = contexts.page(request, response, depth, isAbandoned);
        const afterPage = (): Promise<void> | undefined => run(hooks.flatMap((one) => one.afterPage?.(page) ?? []));
        if (own) {
          await run(own.run(page, { request, response }));
          return own.isPage && !forbidsIndexing(page) ? afterPage() : undefined;
        }
        const isForbidden = forbidsIndexing(page);
        if (report) {
          collector.adopt(report);
          if (report.error) throw report.error;
          if (report.hasToldDepth) noteToldDepth(page);
        } else {
          checkName('callback', name, spider.parse ? named : spider.callbacks);
          if (events.has('response')) await events.emit('response', contexts.at(page.url), { page });
          if (!isForbidden) collector.refine = refiner(page.url, isAbandoned, given);
          const done = mayLeave ? threads?.timeHere() : undefined;
          try {
            await run((name === 'parse' ? spider.parse : spider.callbacks[name])!.call(spider, page));
          } finally {
            done?.();
          }
        }
        if (isForbidden) collector.items.length = collector.drops.length = 0;
        else if (!isAuxiliary(request)) await afterPage();
      };
      return { ...(await collect(signal, fill, response, own?.timeoutMs)), stream: own?.stream, given };
    },

    reprocess: (given, url, signal) =>
      collect(signal, async (run, collector, isAbandoned) => {
        collector.refine = refiner(url, isAbandoned);
        await run(given.map(unpackItem));
      }),

    onError: ({ request, depth }, { reason, message, status }, response, signal) =>
      collect(signal, async (run, collector, isAbandoned) => {
        const { url, data, onError } = request;
        if (!onError) return;
        collector.refine = refiner(url, isAbandoned);
        checkName('error callback', onError, spider.errorCallbacks);
        const page = response && contexts.page(request, response, depth, isAbandoned);
        await run(
          spider.errorCallbacks[onError]!({
            ...contexts.at(url, isAbandoned),
            url,
            data,
            reason,
            message,
            status,
            page,
          }),
        );
      }),

    async ended(row, items) {
      for (const one of hooks) await one.ended?.(row);
      if (row.state !== 'done') await reportSetback(row);
      if (!events.has('item') || ownCallbacks.has(row.request.callback ?? 'parse')) return;
      const { url } = row.request;
      for (const item of items)
        await events.emit('item', contexts.at(url), { url, item: parseExact(item) as ExactObject });
    },

    onIdle: async () => pipelines?.rest(),

    async close() {
      threads?.close();
      await pipelines?.close();
    },

    async finished(reason, statistics) {
      await Pipelines.closeAll(contexts.crawl);
      const context = contexts.at();
      await events.call('closed()', context, (own) => spider.closed?.({ ...own, reason, statistics }));
      await events.emit('closed', context, { reason, statistics });
    },
  };

  async function reportSetback({ state, request, reason = '', detail: message = '' }: Row): Promise<void> {
    const url = request.url.startsWith(SEEDING) ? 'start()' : request.url;
    const context = contexts.at(url);
    context.log[state === 'failed' ? 'warn' : 'debug'](`${state === 'failed' ? 'Failed' : 'Skipped'}: ${message}`, {
      reason,
    });
    await events.emit(state === 'failed' ? 'failed' : 'skipped', context, { url, reason, message });
  }
}

type Fill = (run: Run, collector: OutputCollector, isAbandoned: IsAbandoned) => Promise<void>;
type Run = (result: unknown, take?: Take) => Promise<void> | undefined;
