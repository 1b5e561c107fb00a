import { groupBy } from '../../util/collections.ts';
import type { Batch } from '../commit/commit-buffer.ts';
import { commit } from '../commit/commit.ts';
import { DeferredQueue } from '../lanes/deferred-queue.ts';
import { leaseLane } from '../lanes/lane-records.ts';
import { sendMessages, sendRefs, type LaneMessage } from '../lanes/messages.ts';
import { laneOf, refFor, type RequestRef } from '../ledger/rows.ts';
import type { Balance } from './balance.ts';
import type { CrawlContext } from './crawl-context.ts';
import { abandonLane, abortLane, enqueue, runLane, wakeLane } from './lane.ts';
import { Lane, SessionState, type SessionOptions } from './state.ts';

/** How long requests under way may go on once the crawl is paused or stopped. */
const GRACE_MS = 2000;

/**
 * One unbroken stretch of a worker's work on one crawl. It leases lanes and hands them requests, commits the outcomes
 * that they leave in its buffer, and is over when it has let go of them all.
 */
export class WorkSession {
  readonly context: CrawlContext;
  /** Rejects if the backend failed. What was uncommitted is then left for the next owner to recover. */
  readonly over: Promise<void>;
  isOver = false;
  readonly #state: SessionState;
  /** For each lane that is held, a promise that resolves once it is not. */
  readonly #released = new Map<number, Promise<void>>();
  #accepting = 0;
  #cancelAbort: (() => void) | undefined;

  constructor(context: CrawlContext, options: SessionOptions) {
    this.context = context;
    this.#state = new SessionState(context, options);
    this.#state.failure.signal.addEventListener('abort', () => this.#abandon());
    this.over = this.#run();
  }

  get isWindingDown(): boolean {
    return this.#state.isWindingDown;
  }

  get isSaturated(): boolean {
    return this.#state.slots.isFull;
  }

  /** Resolves once the messages' requests are in a leased lane or in a deferred queue. */
  async accept(messages: readonly LaneMessage[]): Promise<void> {
    this.#accepting++;
    try {
      const single = messages.flatMap(({ others = [], ...message }) => [
        message,
        ...others.map((lane) => ({ crawl: message.crawl, lane, tickets: [] })),
      ]);
      const byLane = [...groupBy<number, LaneMessage>(single, (message) => message.lane)];
      await Promise.all(byLane.map(([lane, own]) => this.#acceptFor(lane, own)));
    } catch (error) {
      this.#state.failure.abort(error);
      throw error;
    } finally {
      this.#accepting--;
      this.#state.wakeUp.notify();
    }
  }

  /** Starts nothing more, and after `graceMs` cuts short what is still under way. */
  windDown(graceMs: number, reason?: unknown): void {
    if (this.isOver) return;
    this.#state.isWindingDown = true;
    this.#cancelAbort?.();
    this.#cancelAbort = this.context.engine.clock.after(graceMs, () => {
      for (const lane of this.#state.lanes.values()) abortLane(lane, reason);
    });
    this.#wakeLanes();
  }

  async #acceptFor(number: number, messages: LaneMessage[]): Promise<void> {
    const refs = messages.flatMap((message) => message.tickets);
    const isResendAsked = messages.some((message) => message.resend);
    if (!(await this.#take(number, refs, isResendAsked))) await this.#leaveForOwner(number, refs);
  }

  /** Gives requests to a lane, which it leases if need be. False if another worker has it. */
  async #take(number: number, refs: RequestRef[], isResendAsked = false): Promise<boolean> {
    const { engine, crawl, handler, hosts, others } = this.context;
    const state = this.#state;
    while (state.lanes.get(number)?.isLeaving) await this.#released.get(number);
    state.failure.signal.throwIfAborted();

    let lane = state.lanes.get(number);
    const isNew = !lane;
    if (!lane) {
      await hosts.refresh();
      const lease = await leaseLane(engine, crawl.id, number, state.id, others.seemsAlone ? undefined : []);
      if (!lease) return false;
      if (state.hasFailed) {
        lease.abandon();
        return true;
      }
      lane = new Lane(state, number, lease);
    }
    handler.refresh();
    for (const ref of refs) enqueue(lane, { ref });
    if (isResendAsked) lane.isResendAsked = true;
    if (isNew) this.#released.set(number, this.#hold(lane));
    return true;
  }

  async #leaveForOwner(lane: number, refs: RequestRef[]): Promise<void> {
    if (refs.length === 0) return;
    const { engine, crawl } = this.context;
    const deferred = new DeferredQueue(engine, crawl.id, lane);
    deferred.holdUntil(0, refs);
    await deferred.flush();
    if (this.#state.balance?.isToWake(lane)) return;
    // In case the owner lets go before it looks again.
    await sendMessages(engine, [{ crawl: crawl.id, lane, tickets: [] }], engine.timing.pollMs);
  }

  async #hold(lane: Lane): Promise<void> {
    const { lanes, failure, wakeUp } = this.#state;
    lanes.set(lane.number, lane);
    await runLane(lane).catch((error) => failure.abort(error));
    lanes.delete(lane.number);
    this.#released.delete(lane.number);
    wakeUp.notify();
  }

  /** Watches for a pause, a stop and new rules for hosts, for as long as any lane is held. */
  async #run(): Promise<void> {
    const { context } = this;
    const state = this.#state;
    this.#commitBatches().catch((error) => state.failure.abort(error));
    let isStopping = false;
    try {
      do {
        await state.wakeUp.wait(context.engine.timing.pollMs);
        if (state.lanes.size > 0 && !state.hasFailed) await Promise.all([context.refresh(), context.hosts.refresh()]);
        if (!context.mayFetch && !isStopping) this.windDown(GRACE_MS);
        isStopping ||= !context.mayFetch;
        if (state.balance && !state.hasFailed) await this.#rebalance(state.balance);
        this.#wakeLanes();
      } while (!state.hasFailed && (state.lanes.size > 0 || this.#accepting > 0 || state.balance?.hasWakes));
    } catch (error) {
      state.failure.abort(error);
    }
    this.isOver = true;
    this.#cancelAbort?.();
    state.buffer.end();
    state.slots.leavePool();
    state.failure.signal.throwIfAborted();
  }

  async #rebalance(balance: Balance): Promise<void> {
    const { lanes, buffer } = this.#state;
    if (lanes.size > 0) await Promise.all((await balance.review()).map((lane) => this.#take(lane, [])));
    // A lane that is closing keeps others waiting, so it must not wait long for its last outcomes to be committed.
    if (balance.hasWakes || [...lanes.values()].some((lane) => lane.isHandedOver)) buffer.soon();
    await balance.sendWakes();
  }

  async #commitBatches(): Promise<void> {
    const { buffer, slots } = this.#state;
    for (let batch; (batch = await buffer.nextBatch());) {
      await this.#commit(batch);
      buffer.finishBatch();
      slots.admit();
    }
  }

  /** Commits a batch, and passes on the rows that are still to be fetched. */
  async #commit({ entries }: Batch): Promise<void> {
    const { engine, crawl, settings } = this.context;
    const state = this.#state;
    // A row may go straight to a lane only if nobody else can have touched it since it was written.
    const heldThroughout = new Map(state.lanes);
    const outcomes = entries.map((entry) => entry.outcome);
    const pending = await commit(this.context, state.caps, outcomes);
    for (const { lane, outcome } of entries) heldThroughout.get(lane)?.inMemory.delete(outcome.row.id);

    const forOthers: RequestRef[] = [];
    for (const row of pending) {
      const ref = refFor(row, settings);
      const lane = heldThroughout.get(laneOf(ref.url, crawl.lanes));
      if (lane && !lane.isLeaving) enqueue(lane, { ref, row });
      else forOthers.push(ref);
    }
    await sendRefs(engine, crawl, state.balance ? await this.#keepTogether(state.balance, forOthers) : forOthers);

    // Only now may their lanes be released, since until here a crash would have lost the new rows' messages.
    for (const entry of entries) heldThroughout.get(entry.lane)?.finishRequest();
    if (!this.context.mayFetch || !state.isBusy) state.wakeUp.notify();
  }

  /** Takes the free lanes that there is room for, and gives the requests that still need a message. */
  async #keepTogether(balance: Balance, refs: RequestRef[]): Promise<RequestRef[]> {
    const byLane = groupBy(refs, (ref) => laneOf(ref.url, this.context.crawl.lanes));
    const wanted = new Set(balance.lanesToTake(byLane));
    const left = Array.from(byLane, async ([lane, own]): Promise<RequestRef[]> => {
      const isOurs = this.#state.lanes.get(lane)?.isLeaving === false;
      if (isOurs || wanted.has(lane)) return (await this.#take(lane, own)) ? [] : own;
      if (!balance.isToWake(lane)) return own;
      await this.#leaveForOwner(lane, own);
      return [];
    });
    return (await Promise.all(left)).flat();
  }

  #wakeLanes(): void {
    const { slots } = this.#state;
    const lanes = [...this.#state.lanes.values()];
    for (const lane of lanes) wakeLane(lane);
    if (lanes.some((lane) => lane.isClosing)) slots.dismissClosing();
    else slots.admit();
  }

  #abandon(): void {
    const { buffer, lanes, wakeUp } = this.#state;
    buffer.end();
    for (const lane of lanes.values()) abandonLane(lane);
    wakeUp.notify();
  }
}
