import { LRUCache } from 'lru-cache';
import type { Clock } from '../../backend/ports.ts';
import { literalAddress } from './guard.ts';
import type { Lookups } from './system-lookup.ts';

const CACHE_MS = 60_000;
/** Half of libuv's threads. File writes and zlib need the rest. */
const SYSTEM_SLOTS = Math.max(1, Math.floor((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2));
const DIRECT_SLOTS = 64;
const PATIENCE_MS = 250;
const MOST_WAITING = 10_000;

/** Cached look-ups, of which only a few run at once. */
export class Dns {
  /** Told of each name that a look-up finds. */
  onResolved: (hostname: string) => void = () => {};
  readonly #lookups: Lookups;
  readonly #clock: Clock;
  readonly #cache = new LRUCache<string, { addresses: Promise<string[]>; until: number }>({ max: 5000 });
  readonly #waiting = new Set<() => void>();
  #systemRunning = 0;
  #directRunning = 0;

  constructor(lookups: Lookups, clock: Clock) {
    this.#lookups = lookups;
    this.#clock = clock;
  }

  /** IPv4 comes first, since many networks, Lambda's among them, have no route for IPv6. */
  resolve(hostname: string): Promise<string[]> {
    const literal = literalAddress(hostname);
    if (literal) return Promise.resolve([literal]);
    if (/(^|\.)localhost\.?$/.test(hostname)) return Promise.resolve(['127.0.0.1', '::1']);
    const cached = this.#cache.get(hostname);
    if (cached && cached.until > this.#clock.now()) return cached.addresses;
    const addresses = this.resolveAfresh(hostname);
    this.#cache.set(hostname, { addresses, until: this.#clock.now() + CACHE_MS });
    addresses.catch(() => this.#cache.delete(hostname));
    return addresses;
  }

  async resolveAfresh(hostname: string): Promise<string[]> {
    const addresses = await this.#lookUp(hostname);
    if (addresses.length === 0) throw Object.assign(new Error('No address.'), { code: 'ENODATA' });
    this.onResolved(hostname);
    return addresses.toSorted((a, b) => Number(a.includes(':')) - Number(b.includes(':')));
  }

  #lookUp(hostname: string): Promise<string[]> {
    if (this.#systemRunning < SYSTEM_SLOTS) return this.#askSystem(hostname);
    if (this.#waiting.size >= MOST_WAITING) {
      return Promise.reject(Object.assign(new Error('Too many look-ups are waiting.'), { code: 'EAI_AGAIN' }));
    }
    return new Promise((resolve, reject) => {
      const start = (): void => {
        cancelDirect();
        this.#askSystem(hostname).then(resolve, reject);
      };
      const cancelDirect = this.#clock.after(PATIENCE_MS, () => {
        // A failure here decides nothing: the system may know names that the name servers do not.
        this.#askDirectly(hostname).then(
          (addresses) => {
            this.#waiting.delete(start);
            resolve(addresses);
          },
          () => {},
        );
      });
      this.#waiting.add(start);
    });
  }

  async #askSystem(hostname: string): Promise<string[]> {
    this.#systemRunning++;
    try {
      return await this.#lookups.system(hostname);
    } finally {
      this.#systemRunning--;
      const [start] = this.#waiting;
      if (start && this.#waiting.delete(start)) start();
    }
  }

  async #askDirectly(hostname: string): Promise<string[]> {
    if (!this.#lookups.direct || this.#directRunning >= DIRECT_SLOTS) throw new Error('No direct look-up is free.');
    this.#directRunning++;
    try {
      return await this.#lookups.direct(hostname);
    } finally {
      this.#directRunning--;
    }
  }

  /** Forgets the look-ups that have not started. */
  close(): void {
    this.#waiting.clear();
  }
}
