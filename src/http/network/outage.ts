import { LRUCache } from 'lru-cache';
import type { Clock } from '../../backend/ports.ts';
import { within } from '../deadline.ts';
import type { Dns } from './dns.ts';

const WITNESSES = 3;
const PROBE_EVERY_MS = 1000;
const PROBE_TIMEOUT_MS = 5000;
const FAILURES_IN_A_ROW = 10;
const NO_NETWORK = new Set(['ENETUNREACH', 'ENETDOWN']);
const NO_RESOLVER = new Set(['EAI_AGAIN', 'EAI_FAIL', 'EAI_SYSTEM']);

/** Tells a failure of our own network or resolver from a failure of a site. */
export class OutageDetector {
  readonly #dns: Dns;
  readonly #clock: Clock;
  /** Names that resolved lately, and so should again. */
  readonly #witnesses = new LRUCache<string, true>({ max: WITNESSES });
  readonly #answered = new LRUCache<string, true>({ max: 5000 });
  readonly #failedInARow = new Set<string>();
  #resolutions = 0;
  #probe: { down: Promise<boolean>; until: number } | undefined;

  constructor(dns: Dns, clock: Clock) {
    this.#dns = dns;
    this.#clock = clock;
    dns.onResolved = (hostname) => {
      this.#witnesses.set(hostname, true);
      this.#resolutions++;
      this.#failedInARow.clear();
    };
  }

  answered(hostname: string): void {
    this.#answered.set(hostname, true);
    if (this.#failedInARow.size > 0) this.#failedInARow.clear();
  }

  /** Asked after a failure in which nothing was heard from the host. `code` is the system's, if there is one. */
  async isOutage(hostname: string, code = ''): Promise<boolean> {
    if (NO_NETWORK.has(code) && this.#answered.has(hostname)) return true;
    if (this.#witnesses.size > 0 && (await this.#witnessesFail())) return true;
    if (!NO_NETWORK.has(code) && !NO_RESOLVER.has(code)) return false;
    if (this.#failedInARow.size < FAILURES_IN_A_ROW) this.#failedInARow.add(hostname);
    return this.#failedInARow.size >= FAILURES_IN_A_ROW;
  }

  #witnessesFail(): Promise<boolean> {
    if (this.#probe && this.#probe.until > this.#clock.now()) return this.#probe.down;
    const before = this.#resolutions;
    const down = within(this.#clock, PROBE_TIMEOUT_MS, this.#askWitnesses()).then(() => {
      probe.until = this.#clock.now() + PROBE_EVERY_MS;
      return this.#resolutions === before;
    });
    const probe = { down, until: Infinity };
    this.#probe = probe;
    return down;
  }

  async #askWitnesses(): Promise<void> {
    for (const hostname of Array.from(this.#witnesses.keys())) {
      if (await this.#dns.resolveAfresh(hostname).catch(() => undefined)) return;
    }
  }
}
