import type { Clock } from '../backend/ports.ts';
import { Bell, sleep } from '../engine/time.ts';

/** Once a page has shown that it is never quiet, this is all that it gets. */
const SHORT_PATIENCE_MS = 2000;

/** Knows which of a page's requests are open, and waits for there to be none. */
export class Quiet {
  readonly #clock: Clock;
  readonly #quietMs: number;
  readonly #bell: Bell;
  readonly #open = new Set<object>();
  #patienceMs: number;
  /** Rises whenever a request begins or ends. */
  #activity = 0;

  constructor(clock: Clock, quietMs: number, patienceMs: number) {
    this.#clock = clock;
    this.#quietMs = quietMs;
    this.#patienceMs = patienceMs;
    this.#bell = new Bell(clock);
  }

  async during(work: Promise<void>): Promise<void> {
    this.#open.add(work);
    this.#note();
    await work.finally(() => this.#open.delete(work) && this.#note());
  }

  /** `catchUp` lets the page run what it has in hand, since a busy page is silent but not done. */
  async wait(catchUp: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
    const giveUpAt = this.#clock.now() + this.#patienceMs + this.#quietMs;
    while (this.#clock.now() < giveUpAt) {
      signal.throwIfAborted();
      const before = this.#activity;
      if (this.#open.size > 0) {
        await this.#bell.wait(Math.min(1000, giveUpAt - this.#clock.now()));
        continue;
      }
      await catchUp();
      if (this.#activity === before) await sleep(this.#clock, this.#quietMs, signal);
      if (this.#activity === before) await catchUp();
      if (this.#activity === before) return;
    }
    // What is still open is taken for a long poll, and not waited for again.
    if (this.#open.size > 0) this.#open.clear();
    else this.#patienceMs = Math.min(this.#patienceMs, SHORT_PATIENCE_MS);
  }

  #note(): void {
    this.#activity++;
    this.#bell.ring();
  }
}
