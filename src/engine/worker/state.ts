// What the steps of the worker share. They tell each other things by writing here, so that none calls the one above.
import { setMaxListeners } from 'node:events';
import { CommitBuffer } from '../commit/commit-buffer.ts';
import { freshId } from '../engine.ts';
import { Paces } from '../hosts/paces.ts';
import { Sharing } from '../hosts/sharing.ts';
import { DeferredQueue } from '../lanes/deferred-queue.ts';
import type { LaneState } from '../lanes/lane-records.ts';
import { sliceMsOf, type Lease } from '../lanes/lease.ts';
import { Signal } from '../time.ts';
import { Balance } from './balance.ts';
import { Caps } from './caps.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { HostQueue } from './host-queue.ts';
import { Slots } from './slots.ts';

const RECENT_CRASH_MS = 600_000;

export interface SessionOptions {
  /** Whether lanes are offered to other workers from time to time. */
  hasSlices: boolean;
  /** Of requests at once, if the process cannot afford any number. */
  mostOpen?: number;
}

/** What all the lanes of one work session have in common. */
export class SessionState {
  readonly context: CrawlContext;
  /** The owner's name in leases and budgets. */
  readonly id: string;
  readonly hasSlices: boolean;
  readonly buffer: CommitBuffer;
  readonly slots: Slots;
  readonly caps: Caps;
  readonly balance: Balance | undefined;
  readonly lanes = new Map<number, Lane>();
  /** Has the session look again at whether it is over. */
  readonly wakeUp: Signal;
  /** Aborted with the first error, such as the backend's. What is uncommitted then stays so. */
  readonly failure = new AbortController();
  isWindingDown = false;

  constructor(context: CrawlContext, { hasSlices, mostOpen }: SessionOptions) {
    const { engine, crawl, settings } = context;
    this.context = context;
    this.id = freshId(engine);
    this.hasSlices = hasSlices;
    this.buffer = new CommitBuffer(engine);
    this.slots = new Slots(context, this.buffer, mostOpen);
    this.caps = new Caps(engine, crawl.id, this.id, settings);
    this.wakeUp = new Signal(engine.clock);
    // A crawl with no delay has little waiting to share, and so spreads at once.
    this.balance = engine.busyMs && settings.delayMs !== 0 ? new Balance(this, engine.busyMs) : undefined;
  }

  get hasFailed(): boolean {
    return this.failure.signal.aborted;
  }

  /** Whether any lane has work, which may bring the others more. */
  get isBusy(): boolean {
    return [...this.lanes.values()].some((lane) => lane.isBusy);
  }

  /** With nothing under way or queued, no batch would ever fill, so what there is must be committed now. */
  commitIfIdle(): void {
    if (this.slots.taken > 0) return;
    for (const lane of this.lanes.values()) if (lane.hosts.size > 0) return;
    this.buffer.now();
    if (this.buffer.size === 0) this.wakeUp.notify();
  }
}

/** A lane while this worker holds its lease. */
export class Lane {
  readonly session: SessionState;
  readonly context: CrawlContext;
  readonly number: number;
  readonly lease: Lease<LaneState>;
  /** What the last owner left, and the next is to find. */
  readonly stored: LaneState;
  readonly deferred: DeferredQueue;
  readonly paces: Paces;
  readonly sharing: Sharing;
  /** The hosts that have requests queued. */
  readonly hosts = new Map<string, HostQueue>();
  /** The ids of the requests that are queued, under way or uncommitted. */
  readonly inMemory = new Set<string>();
  /** Has the lane's loop take another turn. */
  readonly wakeUp: Signal;
  /** Cuts short the requests under way. */
  readonly requests = new AbortController();
  /** How many requests are under way or uncommitted. */
  unfinished = 0;
  /** It takes no more requests. */
  isLeaving = false;
  /** Its lease has been abandoned, so nothing more may be written under it. */
  isLost = false;
  /** Another function is to go on with it. */
  isHandedOver = false;
  isResendAsked = false;
  sliceEndsAt: number;
  busyAt: number;
  deferredReadAt = 0;

  constructor(session: SessionState, number: number, lease: Lease<LaneState>) {
    const { context } = session;
    const { engine } = context;
    this.session = session;
    this.context = context;
    this.number = number;
    this.lease = lease;
    this.stored = lease.snapshot();
    this.deferred = new DeferredQueue(engine, context.crawl.id, number);
    this.paces = new Paces(context, this.stored);
    this.sharing = new Sharing(context, number, lease);
    this.wakeUp = new Signal(engine.clock);
    this.busyAt = engine.clock.now();
    this.sliceEndsAt = session.hasSlices ? this.busyAt + sliceMsOf(engine) : Infinity;
    setMaxListeners(0, this.requests.signal);
  }

  get isBusy(): boolean {
    return this.hosts.size > 0 || this.unfinished > 0;
  }

  get isFull(): boolean {
    return this.hosts.size >= this.context.engine.timing.hostsPerLane;
  }

  /** It starts no more requests. */
  get isClosing(): boolean {
    const { context, session } = this;
    if (this.isLost || this.requests.signal.aborted || session.isWindingDown || !context.mayFetch) return true;
    return this.isHandedOver || context.engine.clock.now() >= this.sliceEndsAt;
  }

  /** Whether the lease, and with it the hosts that are granted, is certain to hold a little longer. */
  get isSafe(): boolean {
    return this.lease.isSafe && this.sharing.isSafe;
  }

  /** Whether it lost a worker lately, which one of its requests may have killed. */
  get hasCrashedLately(): boolean {
    return this.context.engine.clock.now() < (this.stored.crashedAt ?? -Infinity) + RECENT_CRASH_MS;
  }

  /** A request has been committed, or put back in the deferred queue. */
  finishRequest(): void {
    this.unfinished--;
    this.wakeUp.notify();
  }

  /** What its lease is to hold. */
  snapshot(): LaneState {
    return { ...this.stored, ...this.paces.stored(this.hosts), inUse: this.sharing.inUse };
  }
}
