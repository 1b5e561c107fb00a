import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../backend/ports.ts';

const FIRST_BENCH_MS = 30_000;
const LONGEST_BENCH_MS = 600_000;

export interface Member {
  /** As the setting gives it, with references in place of secrets. */
  readonly address: string;
  benchedUntil: number;
  failures: number;
}

/** Chooses among the proxies of the setting, and benches those that fail. */
export class ProxyPool {
  readonly members: readonly Member[];
  readonly #clock: Clock;
  readonly #preferences = new LRUCache<string, Member[]>({ max: 1000 });
  #next: number;

  constructor(addresses: readonly string[], clock: Clock) {
    this.members = addresses.map((address) => ({ address, benchedUntil: 0, failures: 0 }));
    this.#clock = clock;
    // Short-lived workers would otherwise all lean on the first few.
    this.#next = Math.floor(Math.random() * addresses.length);
  }

  get hasLiveMember(): boolean {
    const now = this.#clock.now();
    return this.members.some((member) => member.benchedUntil <= now);
  }

  /** If all are benched, this gives them a chance by turns. */
  choose(session: string | undefined): Member {
    const now = this.#clock.now();
    const isLive = (member: Member): boolean => member.benchedUntil <= now;
    const held = session === undefined ? undefined : this.#preferenceOf(session).find(isLive);
    if (held) return held;
    const anyWillDo = !this.hasLiveMember;
    for (;;) {
      const member = this.members[this.#next++ % this.members.length]!;
      if (anyWillDo || member.benchedUntil <= this.#clock.now()) return member;
    }
  }

  /** Returns for how long, or undefined if it was benched already. */
  bench(member: Member): number | undefined {
    if (member.benchedUntil > this.#clock.now()) return undefined;
    const ms = Math.min(FIRST_BENCH_MS * 2 ** member.failures++, LONGEST_BENCH_MS);
    member.benchedUntil = this.#clock.now() + ms;
    return ms;
  }

  worked(member: Member): void {
    member.benchedUntil = member.failures = 0;
  }

  /** Every worker ranks the proxies alike for a session, so they agree with no need to talk. */
  #preferenceOf(session: string): Member[] {
    let ranked = this.#preferences.get(session);
    if (!ranked) {
      const scoreOf = ({ address }: Member): number =>
        createHash('sha256').update(`${session} ${address}`).digest().readUIntBE(0, 6);
      ranked = this.members
        .map((member) => ({ member, score: scoreOf(member) }))
        .sort((a, b) => a.score - b.score)
        .map(({ member }) => member);
      this.#preferences.set(session, ranked);
    }
    return ranked;
  }
}
