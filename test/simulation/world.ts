import { setMaxListeners } from 'node:events';
import type { Crawl } from '../../src/engine/crawl/crawls.ts';
import { seedCrawl, SeedWriter, SPIDER_START } from '../../src/engine/crawl/seeding.ts';
import { CLOUD_TIMING, LOCAL_TIMING, type Engine, type Timing } from '../../src/engine/engine.ts';
import { keepAll } from '../../src/engine/keeper/keeper.ts';
import { consume, type Consumer } from '../../src/engine/parts/consumers.ts';
import { readItems, type StoredItem } from '../../src/engine/parts/parts.ts';
import { pollForWork } from '../../src/engine/worker/polling.ts';
import { Worker } from '../../src/engine/worker/worker.ts';
import type { Settings } from '../../src/spider/settings/index.ts';
import { FakeClock, type Random } from './fake-time.ts';
import { InjectedError } from './faults.ts';
import { memoryBackend, type MemoryBackend } from './memory-backend.ts';
import { Process, type Interceptor } from './process.ts';
import type { Site } from './site.ts';
import { Web } from './web.ts';

export const CRAWL = 'simulated';
const FUNCTION_MS = 120_000;

/** One crawl of one site, with its backend, and whatever processes are set to work on it. */
export class World {
  readonly id: string;
  readonly clock: FakeClock;
  readonly backend: MemoryBackend;
  readonly web: Web;
  readonly timing: Timing;
  readonly settings: Partial<Settings>;
  /** Errors that nobody injected. */
  readonly surprises: unknown[];
  /** This and the other crawls on its backend. The workers of each serve them all. */
  readonly fleet: World[];
  readonly delivered = new Map<string, string>();
  intercept: Interceptor;
  functionsRunning = 0;
  readonly #random: Random;

  /** Given a world in place of a timing, it is another crawl in that world, and meets the same faults. */
  constructor(random: Random, site: Site, settings: Partial<Settings>, timing: 'local' | 'cloud' | World) {
    const first = timing instanceof World ? timing : undefined;
    this.#random = random;
    this.fleet = first?.fleet ?? [];
    this.id = first ? `other${this.fleet.length}` : CRAWL;
    this.fleet.push(this);
    this.clock = first?.clock ?? new FakeClock();
    this.backend = first?.backend ?? memoryBackend(this.clock);
    this.surprises = first?.surprises ?? [];
    this.intercept = (call) => (first ? first.intercept(call) : call.perform());
    this.web = new Web(site, this.clock, random, first?.web);
    this.settings = settings;
    if (first) {
      this.timing = first.timing;
      return;
    }
    // Few pages to a part, so that a small site makes many.
    this.timing = { ...(timing === 'local' ? LOCAL_TIMING : CLOUD_TIMING), commitPages: 5 };
    if (random.chance(0.4)) Object.assign(this.timing, { hostsPerLane: 2, refsPerHost: 2 });
    this.timing.lateWriteMs = 25 * this.timing.leaseMs;
    this.backend.queue.visibilityMs = 2 * this.timing.leaseMs;
  }

  get crawl(): Crawl | undefined {
    return this.backend.records.peek('crawls', this.id)?.value;
  }

  get rows() {
    return this.backend.ledger.everyRow(this.id);
  }

  /** Says whether the work ran to its end. */
  async inProcess(work: (engine: Engine, process: Process) => Promise<unknown>, intercept?: Interceptor) {
    const process = new Process(this.clock, this.backend, (call) => {
      // A dead process takes no more messages.
      if (call.name !== 'queue.receive') return (intercept ?? this.intercept)(call);
      const signal = AbortSignal.any([process.death, call.args[0].signal ?? process.death]);
      return (intercept ?? this.intercept)({ ...call, perform: () => call.perform([{ ...call.args[0], signal }]) });
    });
    setMaxListeners(0, process.death);
    const engine: Engine = {
      backend: process.backend,
      clock: process.clock,
      timing: this.timing,
      random: this.#random.next,
      log() {},
      handlerFor: async ({ id }) => (this.fleet.find((world) => world.id === id) ?? this).web.handlerFor(process),
    };
    const { ok, error } = await process.run(() => work(engine, process));
    if (error !== undefined && !(error instanceof InjectedError)) this.surprises.push(error);
    return ok;
  }

  /** Runs a command again and again until it reports success, as its user would. */
  async command(work: (engine: Engine) => Promise<unknown>, intercept?: Interceptor) {
    while (!(await this.inProcess(work, intercept))) await this.clock.sleep(100);
  }

  seed(urls?: string[], intercept?: Interceptor) {
    const now = this.clock.now();
    const { settings } = this;
    const start = { id: this.id, spider: 'simulated', args: {}, settings, overrides: {}, lanes: settings.lanes ?? 4 };
    const crawl: Crawl = { ...start, state: 'running', epoch: 0, startedAt: now, seededAt: now };
    return this.command(async (engine) => {
      const writer = new SeedWriter(engine.backend);
      for (const url of urls ?? []) await writer.add({ url });
      await seedCrawl(engine, crawl, urls ? await writer.finish() : [SPIDER_START]);
    }, intercept);
  }

  /** `dragline work`, started again whenever it dies, or leaves after `stayMs`. */
  async startPoller(stayMs = () => Infinity) {
    for (;;) {
      const leave = new AbortController();
      const ms = stayMs();
      if (ms !== Infinity) this.clock.after(ms, () => leave.abort());
      await this.inProcess((engine) => pollForWork(engine, { signal: leave.signal }));
      await this.clock.sleep(this.#random.below(3000));
    }
  }

  /** How long a function has computed by this time: it has time to spare and none by turns. */
  busyMs = (now: number): number => {
    const turnMs = 18 * this.timing.pollMs;
    return Math.floor(now / 2 / turnMs) * turnMs + Math.max(0, (now % (2 * turnMs)) - turnMs);
  };

  /** One Lambda environment behind its event source, which acknowledges a batch only when the handler returns. */
  async startFunction() {
    const { queue } = this.backend;
    for (;;) {
      await this.inProcess(async (engine, process) => {
        const worker = new Worker({ ...engine, busyMs: () => this.busyMs(engine.clock.now()) });
        for (;;) {
          const deliveries = await queue.receive({ waitMs: 20_000, signal: process.death });
          if (process.isDead) return;
          if (deliveries.length === 0) continue;
          const cancelTimeout = this.clock.after(FUNCTION_MS, () => void process.kill());
          const bodies = deliveries.map((delivery) => delivery.body);
          this.functionsRunning++;
          await worker.workOn(bodies, FUNCTION_MS).finally(() => this.functionsRunning--);
          cancelTimeout();
          await queue.acknowledge(deliveries);
        }
      });
    }
  }

  async startSchedule() {
    for (;;) {
      await this.clock.sleep(60_000);
      void this.inProcess(keepAll);
    }
  }

  /** Stands for a database that is fed while the crawl runs. */
  async startConsumer() {
    const recipient = {
      take: async (items: StoredItem[]) => items.forEach(({ id, json }) => this.delivered.set(`${id} ${json}`, json)),
      complete: async () => {},
      close: async () => {},
    };
    const consumer: Consumer = { name: 'copy', stream: 'items', open: async () => recipient };
    for (;;) {
      await this.clock.sleep(this.#random.below(4 * this.timing.leaseMs));
      await this.inProcess((engine) => consume(engine, this.id, consumer, new AbortController().signal));
    }
  }

  /** The items in the files that the last manifest lists, each as JSON. */
  async listed() {
    const { blobs } = this.backend;
    const linesOf = async (key?: string) => (key ? (await blobs.get(key))!.toString().trim().split('\n') : []);
    let last: string | undefined;
    for await (const key of blobs.list(`crawls/${this.id}/manifests/`)) last = key;
    const files = await Promise.all((await linesOf(last)).map((line) => linesOf(JSON.parse(line).key)));
    return files.flat().map((line) => JSON.stringify(JSON.parse(line).item));
  }

  async exported() {
    const items: { url: string; version: number; index: number }[] = [];
    for await (const part of readItems(this.backend, this.crawl!, 'items'))
      items.push(...part.map((item) => JSON.parse(item.json)));
    return items;
  }
}
