/** Numbers in [0, 1) that depend on the seed alone, with a few ways to use them. */
export function randomFor(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (bound: number) => Math.floor(next() * bound);
  return {
    next,
    below,
    chance: (odds: number) => next() < odds,
    pick: <Value>(values: readonly Value[]) => values[below(values.length)]!,
  };
}

export type Random = ReturnType<typeof randomFor>;

/** A clock that jumps to the next timer whenever everything else has come to rest. */
export class FakeClock {
  #now = Date.UTC(2030, 0, 1);
  /** Latest first, so that the next one is at the end. */
  #timers: { at: number; callback?: () => void }[] = [];

  now = () => this.#now;

  after = (ms: number, callback: () => void) => {
    const timer = { at: this.#now + Math.max(1, Math.ceil(ms)), callback: callback as (() => void) | undefined };
    let index = this.#timers.length;
    while (index > 0 && this.#timers[index - 1]!.at <= timer.at) index--;
    this.#timers.splice(index, 0, timer);
    return () => void (timer.callback = undefined);
  };

  sleep(ms: number) {
    return new Promise<void>((resolve) => this.after(ms, resolve));
  }

  /** Says whether the condition came true within the time. */
  async runUntil(isDone: () => boolean, limitMs: number) {
    const deadline = this.#now + limitMs;
    for (;;) {
      await new Promise(setImmediate);
      if (isDone()) return true;
      let timer = this.#timers.pop();
      while (timer && !timer.callback) timer = this.#timers.pop();
      if (!timer || timer.at > deadline) return false;
      this.#now = timer.at;
      timer.callback!();
    }
  }
}
