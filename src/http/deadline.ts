import type { Clock } from '../backend/ports.ts';

/** Many requests share one signal, so each signal gets a single listener. */
const watching = new WeakMap<AbortSignal, Set<Deadline>>();

/** A time limit that also ends when a signal aborts. It costs far less than an AbortSignal of its own. */
export class Deadline {
  /** Told of the expiry. Whoever is waiting at the moment sets it. */
  onExpiry: ((reason: unknown) => void) | undefined;
  #expiry: { reason: unknown } | undefined;
  #controller: AbortController | undefined;
  readonly #peers: Set<Deadline>;
  readonly #clock: Clock;
  #cancelTimer: () => void;

  constructor(clock: Clock, signal: AbortSignal, ms: number, timeoutError: () => Error) {
    this.#clock = clock;
    this.#peers = watchersOf(signal).add(this);
    this.#cancelTimer = clock.after(ms, () => this.expire(timeoutError()));
    if (signal.aborted) this.expire(signal.reason);
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#expiry) this.#controller.abort(this.#expiry.reason);
    return this.#controller.signal;
  }

  /** Puts another limit, counted from now, in place of the first. */
  restart(ms: number, timeoutError: () => Error): void {
    this.#cancelTimer();
    this.#cancelTimer = this.#clock.after(ms, () => this.expire(timeoutError()));
  }

  throwIfExpired(): void {
    if (this.#expiry) throw this.#expiry.reason;
  }

  expire(reason: unknown): void {
    if (this.#expiry) return;
    this.#expiry = { reason };
    this.#controller?.abort(reason);
    this.onExpiry?.(reason);
  }

  /** Settles as `work` does, or rejects at the expiry. */
  race<Value>(work: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.onExpiry = reject;
      if (this.#expiry) reject(this.#expiry.reason);
      work.then(resolve, reject);
    });
  }

  clear(): void {
    this.#cancelTimer();
    this.#peers.delete(this);
  }
}

function watchersOf(signal: AbortSignal): Set<Deadline> {
  const known = watching.get(signal);
  if (known) return known;
  const deadlines = new Set<Deadline>();
  watching.set(signal, deadlines);
  signal.addEventListener('abort', () => deadlines.forEach((deadline) => deadline.expire(signal.reason)));
  return deadlines;
}

/** The result of `work`, or undefined if it takes longer than `ms`. */
export function within<Value>(clock: Clock, ms: number, work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(undefined));
    work.finally(cancel).then(resolve, reject);
  });
}

export function spellDuration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${ms / 1000} s`;
}
