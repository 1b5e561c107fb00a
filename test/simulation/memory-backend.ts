import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { decode, encode } from '../../src/backend/format.ts';
import { scanByPages } from '../../src/backend/pages.ts';
import type { Backend, Clock, Counts, Delivery, LedgerRow, Message, PagePlace } from '../../src/backend/ports.ts';

const DEDUPLICATION_MS = 300_000;

function within<Value>(outer: Map<string, Map<string, Value>>, key: string) {
  if (!outer.has(key)) outer.set(key, new Map());
  return outer.get(key)!;
}

/** DynamoDB rejects a whole call that names a key twice. */
function distinct<Value>(values: readonly Value[], keyOf: (value: Value) => string) {
  if (new Set(values.map(keyOf)).size < values.length) throw new Error('A key was given twice in one call.');
  return values;
}

export class MemoryLedger {
  readonly #shards = new Map<string, Map<string, { state: string; text: string }>>();

  async create(crawl: string, rows: readonly LedgerRow[]) {
    return this.#write(crawl, rows, [undefined]);
  }

  async update(crawl: string, rows: readonly LedgerRow[]) {
    return this.#write(crawl, rows, ['pending']);
  }

  async revive(crawl: string, rows: readonly LedgerRow[]) {
    return this.#write(crawl, rows, ['failed', 'skipped']);
  }

  async removeSome(crawl: string, shard: number) {
    const rows = within(this.#shards, `${crawl} ${shard}`);
    return [...rows.keys()].slice(0, 16).filter((id) => rows.delete(id)).length;
  }

  async read(crawl: string, keys: readonly { shard: number; id: string }[]) {
    return distinct(keys, (key) => `${key.shard} ${key.id}`).map(({ shard, id }) => {
      const stored = within(this.#shards, `${crawl} ${shard}`).get(id);
      return stored && decode<any>(stored.text, 'A row');
    });
  }

  /** Small pages in key order, so that a write can land behind a scan, as it can in DynamoDB. */
  async page(crawl: string, shard: number, { state, after = '' }: PagePlace = {}) {
    const stored = within(this.#shards, `${crawl} ${shard}`);
    const ids = [...stored.keys()].filter((id) => id > after).sort();
    const page = ids.slice(0, 16).map((id) => stored.get(id)!);
    const rows = page.filter((row) => row.state === (state ?? row.state)).map((row) => decode<any>(row.text, 'A row'));
    return { rows, next: ids.length > 16 ? ids[15] : undefined };
  }

  readonly scan = scanByPages((...args) => this.page(...args));

  async count(crawl: string, shard: number, after?: string) {
    const { rows, next } = await this.page(crawl, shard, { after });
    return { rows: rows.length, pending: rows.filter((row) => row.state === 'pending').length, next };
  }

  everyRow(crawl = '') {
    return [...this.#shards]
      .filter(([key]) => key.startsWith(crawl))
      .flatMap(([, rows]) => [...rows.values()].map((row) => decode<any>(row.text, 'A row')));
  }

  #write(crawl: string, rows: readonly LedgerRow[], expected: (string | undefined)[]) {
    return distinct(rows, (row) => `${row.shard} ${row.id}`).map((row) => {
      const shard = within(this.#shards, `${crawl} ${row.shard}`);
      if (!expected.includes(shard.get(row.id)?.state)) return false;
      shard.set(row.id, { state: row.state, text: encode(row) });
      return true;
    });
  }
}

export class MemoryRecords {
  readonly #folders = new Map<string, Map<string, { text: string; version: string }>>();
  #writes = 0;

  async get(folder: string, name: string) {
    return this.peek(folder, name);
  }

  peek(folder: string, name: string) {
    const stored = within(this.#folders, folder).get(name);
    return stored && { name, value: decode<any>(stored.text, 'A record'), version: stored.version };
  }

  async swap(folder: string, name: string, value: unknown, expected: string | undefined) {
    return within(this.#folders, folder).get(name)?.version === expected ? this.#set(folder, name, value) : undefined;
  }

  async put(folder: string, entries: readonly { name: string; value: unknown }[]) {
    for (const { name, value } of distinct(entries, (entry) => entry.name)) this.#set(folder, name, value);
  }

  async delete(folder: string, names: readonly string[]) {
    for (const name of names) within(this.#folders, folder).delete(name);
  }

  async deleteIf(folder: string, name: string, version: string) {
    if (this.peek(folder, name)?.version === version) within(this.#folders, folder).delete(name);
  }

  async list(folder: string, { prefix = '', limit = Infinity, after = '' } = {}) {
    return [...within(this.#folders, folder).keys()]
      .filter((name) => name.startsWith(prefix) && name > after)
      .sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
      .slice(0, limit)
      .map((name) => this.peek(folder, name)!);
  }

  async add(folder: string, name: string, amounts: Counts) {
    const totals = new Map<string, number>(Object.entries(this.peek(folder, name)?.value ?? {}));
    for (const [counter, amount] of Object.entries(amounts)) totals.set(counter, (totals.get(counter) ?? 0) + amount);
    this.#set(folder, name, Object.fromEntries(totals));
    return Object.fromEntries(totals);
  }

  #set(folder: string, name: string, value: unknown) {
    const version = String(++this.#writes);
    within(this.#folders, folder).set(name, { text: encode(value), version });
    return version;
  }
}

export class MemoryBlobs {
  readonly #blobs = new Map<string, Buffer>();

  async put(key: string, bytes: Uint8Array) {
    if (!this.#blobs.has(key)) this.#blobs.set(key, Buffer.from(bytes));
  }

  async get(key: string) {
    return this.#blobs.get(key);
  }

  async getRange(key: string, start: number, length: number) {
    return this.#blobs.get(key)?.subarray(start, start + length);
  }

  async putStream(key: string, chunks: AsyncIterable<Uint8Array>) {
    await this.put(key, await buffer(chunks));
  }

  async getStream(key: string) {
    return this.#blobs.has(key) ? Readable.from([this.#blobs.get(key)]) : undefined;
  }

  async delete(key: string) {
    this.#blobs.delete(key);
  }

  async deleteSome(prefix: string) {
    return [...this.#blobs.keys()].filter((key) => key.startsWith(prefix) && this.#blobs.delete(key)).length;
  }

  async *list(prefix: string, after = '') {
    yield* [...this.#blobs.keys()].filter((key) => key.startsWith(prefix) && key > after).sort();
  }

  locate(key: string) {
    return `memory:${key}`;
  }
}

/** SQS FIFO: ten messages a receive, groups blocked while one is out, and ids remembered for five minutes. */
export class MemoryQueue {
  visibilityMs = 30_000;
  batchSize = 10;
  readonly #clock: Clock;
  readonly #sentAt = new Map<string, number>();
  readonly #listeners = new Set<() => void>();
  #messages: (Message & { hiddenUntil: number; receipt?: string })[] = [];
  #receipts = 0;
  #purges = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async send(messages: readonly Message[]) {
    for (const message of messages) {
      if (this.#clock.now() < (this.#sentAt.get(message.id) ?? -Infinity) + DEDUPLICATION_MS) continue;
      this.#sentAt.set(message.id, this.#clock.now());
      const purges = this.#purges;
      const join = () => {
        if (purges === this.#purges) this.#messages.push({ ...message, hiddenUntil: 0 });
        this.#changed();
      };
      if (message.delayMs) this.#clock.after(message.delayMs, join);
      else join();
    }
  }

  async receive({ waitMs, signal, groupPrefix = '' }: { waitMs: number; signal?: AbortSignal; groupPrefix?: string }) {
    const deadline = this.#clock.now() + waitMs;
    for (;;) {
      const deliveries = signal?.aborted ? [] : this.#take(groupPrefix);
      if (deliveries.length > 0 || signal?.aborted || this.#clock.now() >= deadline) return deliveries;
      await new Promise<void>((resolve) => {
        const wake = () => {
          cancel();
          this.#listeners.delete(wake);
          signal?.removeEventListener('abort', wake);
          resolve();
        };
        const cancel = this.#clock.after(deadline - this.#clock.now(), wake);
        this.#listeners.add(wake);
        signal?.addEventListener('abort', wake);
      });
    }
  }

  async acknowledge(deliveries: readonly Delivery[]) {
    this.#messages = this.#messages.filter((message) => !deliveries.some(({ receipt }) => receipt === message.receipt));
    this.#changed();
  }

  async discard() {}

  purge() {
    this.#messages = [];
    this.#purges++;
  }

  /** Ends every visibility timeout now, so that deliveries overlap. */
  revealAll() {
    for (const message of this.#messages) message.hiddenUntil = 0;
    this.#changed();
  }

  #take(groupPrefix: string) {
    const now = this.#clock.now();
    const blocked = new Set(this.#messages.filter((message) => message.hiddenUntil > now).map(({ group }) => group));
    const free = this.#messages.filter(({ group }) => !blocked.has(group) && group.startsWith(groupPrefix));
    const groups = [...new Set(free.map(({ group }) => group))];
    const taken = groups.flatMap((group) => free.filter((message) => message.group === group)).slice(0, this.batchSize);
    return taken.map((message) => {
      message.hiddenUntil = now + this.visibilityMs;
      message.receipt = String(++this.#receipts);
      return { body: message.body, receipt: message.receipt };
    });
  }

  #changed() {
    for (const wake of Array.from(this.#listeners)) wake();
  }
}

export function memoryBackend(clock: Clock) {
  return {
    ledger: new MemoryLedger(),
    records: new MemoryRecords(),
    blobs: new MemoryBlobs(),
    queue: new MemoryQueue(clock),
    secrets: { get: async () => undefined, locate: (name: string) => name },
    close: async () => {},
  } satisfies Backend;
}

export type MemoryBackend = ReturnType<typeof memoryBackend>;
