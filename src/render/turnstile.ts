/** Lets so many through at once, in the order of their coming. */
export class Turnstile {
  readonly #most: number;
  readonly #waiting = new Set<() => void>();
  #inside = 0;

  constructor(most: number) {
    this.#most = most;
  }

  get isEmpty(): boolean {
    return this.#inside === 0;
  }

  /** One who has been let in must `leave`. One whose signal has aborted meanwhile is turned away when its turn comes. */
  async enter(signal: AbortSignal): Promise<void> {
    if (this.#inside < this.#most) this.#inside++;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    if (signal.aborted) this.leave();
    signal.throwIfAborted();
  }

  leave(): void {
    const [next] = this.#waiting;
    if (next) {
      this.#waiting.delete(next);
      next();
    } else {
      this.#inside--;
    }
  }
}
