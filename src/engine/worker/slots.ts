import type { Job } from './job.ts';
import type { Settler } from './settler.ts';

interface Applicant {
  isAlone: boolean;
  hasLeft(): boolean;
  answer(leave: (() => void) | undefined): void;
}

/** The worker's places for requests under way, handed to hosts in the order that they asked. */
export class Slots {
  taken = 0;
  readonly #job: Job;
  readonly #settler: Settler;
  #applicants: Applicant[] = [];
  #isTakenWhole = false;

  constructor(job: Job, settler: Settler) {
    this.#job = job;
    this.#settler = settler;
  }

  get isFull(): boolean {
    return this.taken >= this.#job.settings.concurrency;
  }

  /**
   * Resolves to the function that frees the slot, or to undefined if `hasLeft` came true first.
   * `isAlone` waits until the worker has nothing else in hand.
   */
  take(isAlone: boolean, hasLeft: () => boolean): Promise<(() => void) | undefined> {
    return new Promise((answer) => {
      this.#applicants.push({ isAlone, hasLeft, answer });
      this.admit();
    });
  }

  /** Called whenever there may be room. */
  admit(): void {
    while (this.#applicants[0] && this.#hasRoomFor(this.#applicants[0])) {
      const { isAlone, answer } = this.#applicants.shift()!;
      this.taken++;
      this.#isTakenWhole = isAlone;
      answer(() => {
        this.taken--;
        this.#isTakenWhole = false;
        this.admit();
      });
    }
    if (this.#applicants[0]?.isAlone && this.taken === 0) this.#settler.now();
  }

  /** Called when some who wait may no longer want a slot. */
  dismissLeavers(): void {
    this.#applicants = this.#applicants.filter((applicant) => {
      if (applicant.hasLeft()) applicant.answer(undefined);
      return !applicant.hasLeft();
    });
    this.admit();
  }

  #hasRoomFor({ isAlone }: Applicant): boolean {
    const { engine, settings, offlineUntil } = this.#job;
    // This bounds what a crash makes us fetch again.
    const inHand = this.taken + this.#settler.size;
    if (this.#isTakenWhole || this.isFull || this.#settler.isHeavy || engine.clock.now() < offlineUntil) return false;
    return isAlone ? inHand === 0 : inHand < settings.concurrency + engine.timing.settlePages;
  }
}
