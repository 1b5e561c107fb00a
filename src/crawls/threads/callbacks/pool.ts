// One thread must keep a host's pace and commit its pages, but the spider's callbacks can run in any. This folder
// starts threads for them once they keep a worker's thread busy.
import { availableParallelism } from 'node:os';
import type { CallbackJob, CallbackReport, CallbackThreads } from '../../../engine/callbacks/callback-threads.ts';
import { settingsOf } from '../../../engine/crawl/crawls.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { CallbackThreadData } from './messages.ts';
import { CallbackThread } from './thread.ts';

/** Whether one more thread may start beside so many, while the process keeps so many cores busy. */
export type MayGrow = (threads: number, busyCores: number) => boolean;

const LOOK_MS = 1000;
/** A thread takes a second of CPU time to warm up, so the shortage must have lasted this many looks. */
const LOOKS_BEFORE_STARTING = 2;
const BUSY_SHARE = 0.9;
/** With less of the time in callbacks, or with quicker ones, handing pages over would gain next to nothing. */
const CALLBACK_SHARE = 0.5;
const LEAST_CALLBACK_MS = 2;
/** A thread is given this much work ahead, since the worker's thread is often too busy to give it more. */
const AHEAD_MS = 40;
const IDLE_MS = 30_000;
const SLACK_MS = 3000;
const LEAST_FREE_BYTES = 500e6;
/** A short crawl would be over before another thread had paid for its start and its memory. */
const LEAST_UPTIME_S = 10;

/** Threads that share their cores with others, or are held to a quota, would gain nothing from one more. */
export const whileCoresAreFree: MayGrow = (threads, busyCores) =>
  process.uptime() >= LEAST_UPTIME_S &&
  threads + 1 < availableParallelism() &&
  busyCores >= 0.75 * (threads + 1) &&
  process.availableMemory() >= LEAST_FREE_BYTES;

/** One crawl's callback threads, beside one thread of a worker. */
export class CallbackPool implements CallbackThreads {
  readonly #engine: Engine;
  readonly #data: CallbackThreadData;
  readonly #mayGrow: MayGrow;
  readonly #hungAfterMs: number;
  readonly #watch = setInterval(() => this.#look(), LOOK_MS).unref();
  #threads: CallbackThread[] = [];
  /** Once a thread has hung or died, the worker's thread runs every callback, and so finds the page that is to blame. */
  #hasFailed = false;
  #shortLooks = 0;
  #callbackMs = LEAST_CALLBACK_MS;
  #before = { loop: performance.eventLoopUtilization(), cpu: process.cpuUsage() };
  /** The callbacks in the worker's own thread: those under way, and those since the last look. */
  readonly #here = { running: 0, since: 0, pages: 0, ms: 0 };

  constructor(engine: Engine, data: CallbackThreadData, mayGrow: MayGrow) {
    this.#engine = engine;
    this.#data = data;
    this.#mayGrow = mayGrow;
    this.#hungAfterMs = settingsOf(data.crawl).callbackTimeoutMs + SLACK_MS;
  }

  offer(job: CallbackJob, signal: AbortSignal): Promise<CallbackReport | undefined> | undefined {
    const most = Math.max(2, AHEAD_MS / this.#callbackMs);
    const free = this.#threads.filter(({ isReady, load }) => isReady && load < most);
    return free.sort((a, b) => a.load - b.load)[0]?.run(job, signal);
  }

  timeHere(): () => void {
    const here = this.#here;
    if (here.running++ === 0) here.since = performance.now();
    return () => {
      const now = performance.now();
      here.ms += now - here.since;
      here.since = now;
      here.running--;
      here.pages++;
    };
  }

  close(): void {
    clearInterval(this.#watch);
    for (const thread of this.#threads) thread.end();
  }

  #look(): void {
    // Counting looks, rather than reading the time, keeps a laptop's sleep from looking like a hang.
    for (const thread of this.#threads) {
      thread.silentMs += LOOK_MS;
      this.#hasFailed ||= thread.isGone || (thread.load > 0 && thread.silentMs > this.#hungAfterMs);
      if (this.#hasFailed || (thread.isReady && thread.load === 0 && thread.silentMs > IDLE_MS)) thread.end();
    }
    this.#threads = this.#threads.filter(({ isGone }) => !isGone);

    const { active, idle } = performance.eventLoopUtilization(this.#before.loop);
    const { user, system } = process.cpuUsage(this.#before.cpu);
    const { pages, ms } = this.#here;
    this.#before = { loop: performance.eventLoopUtilization(), cpu: process.cpuUsage() };
    this.#here.pages = this.#here.ms = 0;
    if (pages > 0) this.#callbackMs = Math.max(LEAST_CALLBACK_MS, ms / pages);

    const wholeMs = active + idle;
    const isShort = active >= BUSY_SHARE * wholeMs && ms >= CALLBACK_SHARE * wholeMs && ms >= LEAST_CALLBACK_MS * pages;
    this.#shortLooks = isShort ? this.#shortLooks + 1 : 0;
    if (this.#shortLooks < LOOKS_BEFORE_STARTING || this.#hasFailed) return;
    if (!this.#threads.every(({ isReady }) => isReady)) return;
    if (this.#mayGrow(this.#threads.length, (user + system) / 1000 / wholeMs)) {
      this.#threads.push(new CallbackThread(this.#engine, this.#data));
    }
  }
}
