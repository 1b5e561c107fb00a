// This folder stores what requests gave. Outcomes gather here, and commit.ts writes each batch in a crash-safe order.
import type { Engine } from '../engine.ts';
import { charactersIn } from '../parts/streams.ts';
import { Signal } from '../time.ts';
import type { Outcome } from './outcome.ts';

/** Outcomes that weigh this much, at about a byte each, are stored at once and hold back further fetches. */
const HEAVY = 8_000_000;
const ROW_WEIGHT = 1000;

/** Outcomes that are committed together, each with the lane that it came from. */
export class Batch {
  readonly entries: { outcome: Outcome; lane: number }[] = [];
  /** Resolve the promises that `flush` gave. */
  readonly waiters: (() => void)[] = [];
  weight = 0;
}

/** Gathers outcomes into batches, and decides when each is due to be committed. */
export class CommitBuffer {
  readonly #engine: Engine;
  readonly #wakeUp: Signal;
  #filling = new Batch();
  #committing = new Batch();
  #dueAt = Infinity;
  #lastAt = 0;
  #isOver = false;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#wakeUp = new Signal(engine.clock);
  }

  /** How many outcomes are waiting or being committed. */
  get size(): number {
    return this.#filling.entries.length + this.#committing.entries.length;
  }

  get isHeavy(): boolean {
    return this.#filling.weight + this.#committing.weight >= HEAVY;
  }

  add(outcome: Outcome, lane: number): void {
    const { clock, timing } = this.#engine;
    const { items, side, found } = outcome;
    const batch = this.#filling;
    batch.entries.push({ outcome, lane });
    batch.weight += items.reduce((sum, item) => sum + item.length, charactersIn(side) + found.length * ROW_WEIGHT);
    const isEnough = batch.entries.length >= timing.commitPages || this.isHeavy;
    this.#commitBy(isEnough ? 0 : clock.now() + timing.commitMs);
  }

  /** A host has nothing left to fetch, and may be waiting for what it found. */
  soon(): void {
    const { commitMs, pollMs } = this.#engine.timing;
    this.#commitBy(this.#lastAt + Math.min(commitMs / 10, 1.5 * pollMs));
  }

  now(): void {
    this.#commitBy(0);
  }

  /** Has the outcome that was just added committed now, and resolves once it is. */
  flush(): Promise<void> {
    this.now();
    return new Promise((resolve) => this.#filling.waiters.push(resolve));
  }

  /** Waits until a batch is due, which then counts as being committed until `finishBatch`. Gives none after `end`. */
  async nextBatch(): Promise<Batch | undefined> {
    const { clock } = this.#engine;
    while (!this.#isOver && this.#dueAt > clock.now()) await this.#wakeUp.wait(this.#dueAt - clock.now());
    if (this.#isOver) return undefined;
    this.#committing = this.#filling;
    this.#filling = new Batch();
    this.#dueAt = Infinity;
    return this.#committing;
  }

  finishBatch(): void {
    for (const resolve of this.#committing.waiters) resolve();
    this.#committing = new Batch();
    this.#lastAt = this.#engine.clock.now();
  }

  end(): void {
    this.#isOver = true;
    this.#wakeUp.notify();
  }

  #commitBy(time: number): void {
    if (this.#filling.entries.length === 0 || time >= this.#dueAt) return;
    this.#dueAt = time;
    this.#wakeUp.notify();
  }
}
