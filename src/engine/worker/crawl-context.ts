import { atLeast, createLogger, type Logger } from '../../spider/logger.ts';
import type { Settings } from '../../spider/settings/index.ts';
import { stopCrawl } from '../crawl/control.ts';
import { changeCrawl, isOutOfTime, readCrawl, settingsOf, type Crawl } from '../crawl/crawls.ts';
import type { Engine } from '../engine.ts';
import { Frontier } from '../frontier/frontier.ts';
import type { Handler } from '../handler.ts';
import { watchHosts, type HostWatch } from '../hosts/host-watch.ts';
import { OtherCrawls } from '../hosts/other-crawls.ts';
import { wallTime } from '../time.ts';

const OUTAGE_PROBE_MS = 2000;
/** What the pages that are open or being parsed may weigh together. */
const MOST_OPEN_BYTES = 128_000_000;
/** About how many of the latest pages tell what the next will weigh. */
const PAGES_WEIGHED = 16;

/** What a worker knows of one crawl. It outlasts the worker's sessions, so that its caches stay warm. */
export class CrawlContext {
  readonly engine: Engine;
  readonly handler: Handler;
  readonly settings: Settings;
  readonly frontier: Frontier;
  readonly hosts: HostWatch;
  readonly others: OtherCrawls;
  readonly log: Logger;
  /** No fetch starts before this time, because the network is down. */
  offlineUntil = 0;
  /** Whether any site has answered this worker, which shows that its network worked once. */
  hasBeenAnswered = false;
  readonly #revision: string;
  /** By how much the clock was ahead of the machine's to begin with, which is no time that the crawl has taken. */
  readonly #aheadMs: number;
  #crawl: Crawl;
  #isOutdated = false;
  #readAt: number;
  #usualBytes = 0;
  #weighed = 0;

  constructor(engine: Engine, crawl: Crawl, handler: Handler) {
    this.engine = engine;
    this.handler = handler;
    this.settings = settingsOf(crawl);
    this.log = createLogger(atLeast(this.settings.logLevel, engine.log), { crawl: crawl.id });
    this.frontier = new Frontier(engine.clock, this.settings, handler, this.log);
    this.hosts = watchHosts(engine);
    this.others = new OtherCrawls(engine, crawl);
    this.#crawl = crawl;
    this.#revision = revisionOf(crawl);
    this.#readAt = engine.clock.now();
    this.#aheadMs = this.#readAt - wallTime(engine.clock);
  }

  /** As last read. */
  get crawl(): Crawl {
    return this.#crawl;
  }

  set crawl(crawl: Crawl) {
    this.#crawl = crawl;
    this.#isOutdated = revisionOf(crawl) !== this.#revision;
  }

  /** The crawl has been retried, or resumed with other code, arguments or settings than this was made with. */
  get isOutdated(): boolean {
    return this.#isOutdated;
  }

  get mayFetch(): boolean {
    return this.crawl.state === 'running' && !this.isOutdated;
  }

  /** How many pages of the usual size may be open or waiting for a callback. */
  get pagesThatFit(): number {
    return Math.max(2, MOST_OPEN_BYTES / this.#usualBytes);
  }

  weigh(bytes: number): void {
    this.#usualBytes += (bytes - this.#usualBytes) / Math.min(++this.#weighed, PAGES_WEIGHED);
  }

  /** Reads the crawl again, to notice a pause or a stop, unless it was found running a moment ago. */
  async refresh(): Promise<void> {
    const { backend, clock, timing } = this.engine;
    if (this.mayFetch && clock.now() - this.#readAt < timing.pollMs / 2) return;
    this.#readAt = clock.now();
    this.crawl = (await readCrawl(backend.records, this.crawl.id)) ?? { ...this.crawl, state: 'finished' };
    if (this.mayFetch && isOutOfTime(this.crawl, clock.now() - this.#aheadMs)) {
      await this.stop('max-time');
    }
  }

  async stop(reason: string): Promise<void> {
    this.crawl = (await stopCrawl(this.engine.backend.records, this.crawl.id, { reason })) ?? this.crawl;
  }

  async noteCapped(): Promise<void> {
    if (!this.crawl.capped) await this.#change(() => ({ capped: true }));
  }

  /** Called for a failure that looks like our own network's. False once that has gone on for too long to believe. */
  async isWaitingOutOutage(): Promise<boolean> {
    const now = this.engine.clock.now();
    if (this.crawl.outageSince === undefined) {
      this.crawl = { ...this.crawl, outageSince: now };
      this.log.warn('The network or the resolver seems to be down. The crawl waits for it.');
      await this.#change((crawl) => ({ outageSince: crawl.outageSince ?? now }));
    }
    const lastedMs = now - (this.crawl.outageSince ?? now);
    if (lastedMs >= this.settings.maxOutageMs) return false;
    this.offlineUntil = now + Math.min(15 * OUTAGE_PROBE_MS, OUTAGE_PROBE_MS + lastedMs / 10);
    return true;
  }

  async noteOnline(): Promise<void> {
    this.hasBeenAnswered = true;
    if (this.crawl.outageSince === undefined) return;
    this.crawl = { ...this.crawl, outageSince: undefined };
    this.log.info('The network is back.');
    await this.#change(() => ({ outageSince: undefined }));
  }

  async #change(change: (crawl: Crawl) => Partial<Crawl>): Promise<void> {
    this.crawl = (await changeCrawl(this.engine.backend.records, this.crawl.id, change)) ?? this.crawl;
  }
}

function revisionOf({ codeHash, args, settings, retriedAt, confined }: Crawl): string {
  return JSON.stringify([codeHash, args, settings, retriedAt, confined]);
}
