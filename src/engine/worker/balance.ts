// A function is billed while it waits for hosts, and SQS may hand it a single lane. So a function with time to spare
// takes more lanes by their leases, and one that cannot keep up hands half of them over. Nothing is lost if a wake
// that is held here never goes out: the keeper wakes any lane that oversleeps.
import { readLanes } from '../lanes/lane-records.ts';
import { sendMessages } from '../lanes/messages.ts';
import { hostOfRequest, type RequestRef } from '../ledger/rows.ts';
import type { CrawlContext } from './crawl-context.ts';

/** The part of a session that is balanced. */
interface Balanced {
  context: CrawlContext;
  lanes: Map<number, { hosts: Map<string, unknown>; isClosing: boolean; isHandedOver: boolean }>;
  slots: { isFull: boolean };
  isWindingDown: boolean;
}

/** Since the last review. `busyMs` is the reading at its start. */
interface Period {
  from: number;
  busyMs: number;
  looks: number;
  fullLooks: number;
}

/** These two count in the engine's `pollMs`. */
const POLLS_BETWEEN_REVIEWS = 5;
const POLLS_A_WAKE_WAITS = 3;
/** Shares of the time in which the processor or all the slots were in use. */
const OVERLOADED = 0.9;
const UNDERLOADED = 0.4;
/** At the usual delay, that is as many as can keep their pace on sites that answer in half a second. */
const HOSTS_FOR_A_SLOT = 2;

/** How many lanes one session of a function holds. */
export class Balance {
  readonly #session: Balanced;
  readonly #busyMs: () => number;
  #period: Period;
  /** Periods in a row. */
  #overloads = 0;
  #wasOverloaded = false;
  #hasLookedAround = false;
  /** The released lanes that are to be woken together, each with the time at which it is due. */
  readonly #wakes = new Map<number, number>();
  #wakesSince = 0;

  constructor(session: Balanced, busyMs: () => number) {
    this.#session = session;
    this.#busyMs = busyMs;
    this.#period = this.#newPeriod();
  }

  /** Of the lanes that these requests are for, those that the session is to take if they are free. */
  lanesToTake(byLane: Map<number, RequestRef[]>): number[] {
    const hostsIn = (refs: RequestRef[]): number => new Set(refs.map(({ url }) => hostOfRequest(url))).size;
    return this.#thatFit(Array.from(byLane, ([lane, refs]) => [lane, hostsIn(refs)]));
  }

  /** Called with each of the session's looks around. It marks the lanes to hand over, and gives those to take. */
  async review(): Promise<number[]> {
    const { context, lanes, slots } = this.#session;
    const { backend, clock, timing } = context.engine;
    const period = this.#period;
    period.looks++;
    if (slots.isFull) period.fullLooks++;
    const lastedMs = clock.now() - period.from;
    if (lastedMs < POLLS_BETWEEN_REVIEWS * timing.pollMs) return [];
    this.#period = this.#newPeriod();

    const load = Math.max((this.#period.busyMs - period.busyMs) / lastedMs, period.fullLooks / period.looks);
    this.#overloads = load >= OVERLOADED ? this.#overloads + 1 : 0;
    // One period says little, since a cold function spends it on compiling its code.
    if (this.#overloads === 2) {
      this.#overloads = 0;
      this.#wasOverloaded = true;
      const open = [...lanes.values()].filter((lane) => !lane.isClosing);
      // Every other one by size, so that the halves are about even.
      for (const [at, lane] of open.sort((a, b) => b.hosts.size - a.hosts.size).entries())
        if (at % 2 === 1) lane.isHandedOver = true;
    }
    if (load > UNDERLOADED || this.#hasLookedAround) return [];
    this.#hasLookedAround = true;
    // Their messages wait because the stack has as many functions as it allows.
    const waiting = [...(await readLanes(backend.records, context.crawl.id))].filter(
      ([, { owner, state }]) => !owner && (state.wakeAt ?? Infinity) < clock.now() - timing.pollMs,
    );
    return this.#thatFit(waiting.map(([lane, { state }]) => [lane, Math.max(1, state.paces.length)]));
  }

  /** In place of a message to a lane that has been released with work that is soon due. */
  wakeWithOthers(lane: number, dueAt: number): void {
    if (this.#wakes.size === 0) this.#wakesSince = this.#session.context.engine.clock.now();
    this.#wakes.set(lane, dueAt);
  }

  get hasWakes(): boolean {
    return this.#wakes.size > 0;
  }

  isToWake(lane: number): boolean {
    return this.#wakes.has(lane);
  }

  /** Sends one message for all those lanes, once no other is about to join them or they have waited long enough. */
  async sendWakes(): Promise<void> {
    const { context, lanes } = this.#session;
    const { engine, crawl } = context;
    const now = engine.clock.now();
    const mayWait = now < this.#wakesSince + POLLS_A_WAKE_WAITS * engine.timing.pollMs;
    const [lane, ...others] = this.#wakes.keys();
    if (lane === undefined || (mayWait && [...lanes.values()].some(({ isClosing }) => isClosing))) return;
    const dueAt = Math.min(...this.#wakes.values());
    this.#wakes.clear();
    const message = { crawl: crawl.id, lane, tickets: [], ...(others.length > 0 && { others }) };
    await sendMessages(engine, [message], dueAt - now);
  }

  #thatFit(wanted: [lane: number, hosts: number][]): number[] {
    const { context, lanes, isWindingDown } = this.#session;
    if (isWindingDown || this.#wasOverloaded) return [];
    let room = HOSTS_FOR_A_SLOT * context.settings.concurrency;
    for (const { hosts } of lanes.values()) room -= hosts.size;
    return wanted.flatMap(([lane, hosts]) => {
      if (hosts > room || lanes.has(lane)) return [];
      room -= hosts;
      return lane;
    });
  }

  #newPeriod(): Period {
    return { from: this.#session.context.engine.clock.now(), busyMs: this.#busyMs(), looks: 0, fullLooks: 0 };
  }
}
