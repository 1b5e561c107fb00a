import { addUnits, dollarsFor, type Units } from './prices.ts';

interface Account {
  users: number;
  units: Units;
}

/** What a process has been billed for and has not yet stored, by crawl. */
export class Meter {
  readonly #accounts = new Map<string, Account>();
  #running: { perSecond: Units; since: number } | undefined;

  /** Charges go to a crawl until the returned function is called, which says whether it was the last to be. */
  open(crawl: string): () => boolean {
    this.#chargeTime();
    const account = this.#accounts.get(crawl) ?? { users: 0, units: {} };
    this.#accounts.set(crawl, account);
    account.users++;
    return () => {
      this.#chargeTime();
      return --account.users === 0;
    };
  }

  /** A key that names an open crawl is charged to it. Any other is shared among the open crawls, if there are any. */
  charge(units: Units, key = ''): void {
    const open = [...this.#accounts].filter(([, { users }]) => users > 0);
    const named = open.length > 1 ? open.filter(([crawl]) => names(key, crawl)) : [];
    const payers = named.length > 0 ? named : open;
    for (const [, account] of payers) addUnits(account.units, units, 1 / payers.length);
  }

  /** Charges for the time that `work` takes. */
  async timed<Result>(perSecond: Units, work: () => Promise<Result>): Promise<Result> {
    this.#running = { perSecond, since: performance.now() };
    try {
      return await work();
    } finally {
      this.#chargeTime();
      this.#running = undefined;
    }
  }

  /** Hands over what a crawl has used since the last time, if it is worth at least `dollars`. */
  take(crawl: string, dollars = 0): Units | undefined {
    this.#chargeTime();
    const account = this.#accounts.get(crawl);
    if (!account || dollarsFor(account.units) < dollars) return undefined;
    const { units } = account;
    account.units = {};
    if (account.users === 0) this.#accounts.delete(crawl);
    return units;
  }

  #chargeTime(): void {
    if (!this.#running) return;
    const [now, units] = [performance.now(), {}];
    addUnits(units, this.#running.perSecond, (now - this.#running.since) / 1000);
    this.#running.since = now;
    this.charge(units);
  }
}

/** A crawl's further ledgers are named `<crawl>.<purpose>`. */
function names(key: string, crawl: string): boolean {
  return key.split(/[#/]/).some((part) => part === crawl || part.startsWith(`${crawl}.`));
}
