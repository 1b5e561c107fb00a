import type { Clock } from '../backend/ports.ts';
import { retryAfterMs } from './builtin/statuses.ts';
import type { Turn } from './downloader.ts';
import type { ExchangeEvents, Head } from './transport/exchange.ts';

/** Tells the host scheduler what became of its turn. */
export class TurnReport implements ExchangeEvents {
  readonly #turn: Turn;
  readonly #clock: Clock;
  #writtenAt: number | undefined;
  #answer: Parameters<Turn['ended']>[0];

  constructor(turn: Turn, clock: Clock) {
    this.#turn = turn;
    this.#clock = clock;
  }

  written(): void {
    // A second write only repeats one that met a closed connection.
    if (this.#writtenAt === undefined) this.#turn.sent();
    this.#writtenAt = this.#clock.now();
  }

  heard(head: Head): void {
    const now = this.#clock.now();
    this.#answer = { status: head.status, latencyMs: now - this.#writtenAt!, retryAfterMs: retryAfterMs(head, now) };
  }

  end(): void {
    this.#turn.ended(this.#answer);
  }
}
