// What a crawl has learnt of each host. Only the worker that holds the host's lane writes it. Forgetting any of it can
// cost fetches, but never a page.
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { Records } from '../../backend/ports.ts';
import { digest } from '../../engine/ledger/rows.ts';

/** How the pages of one shape have done. */
export type ShapeTally = [
  /** How many brought something new. */
  gains: number,
  /** Since the last of those. */
  misses: number,
  /** Since the last that brought text or a picture of its own, and not only links. */
  empties: number,
];

/** A host's record. Older fingerprints lie in numbered chunks beside it, of which it names those that count. */
interface Head {
  chunks: [first: number, end: number];
  recent: string;
  shapes: [string, ShapeTally][];
}

/** DynamoDB bills a write by the kilobyte, and each batch writes the head again. This many fit in one. */
const CHUNK_PRINTS = 128;
const MOST_CHUNKS = 1600;
const MOST_SHAPES = 200;
/** For all hosts together, at about 30 bytes each. */
const MOST_PRINTS = 600_000;
const HOST_WEIGHT = 100;

/** FNV-1a. A fingerprint of the same text under another `seed` is another fingerprint. */
export function printOf(text: string, seed = 0x811c9dc5): number {
  let hash = seed | 0;
  for (let at = 0; at < text.length; at++) hash = printWith(hash, text.charCodeAt(at));
  return hash;
}

/** The fingerprint of a text that has one more character. */
export function printWith(print: number, code: number): number {
  return Math.imul(print ^ code, 0x01000193);
}

const pack = (prints: readonly number[]): string => Buffer.from(Int32Array.from(prints).buffer).toString('base64');
const unpack = (text: string): number[] => [...new Int32Array(Uint8Array.from(Buffer.from(text, 'base64')).buffer)];

export class HostMemory {
  readonly #records: Records;
  readonly #folder: string;
  readonly #name: string;
  readonly #prints = new Set<number>();
  readonly #chunks: number[][] = [];
  #firstChunk = 0;
  #savedUpTo = 0;
  #recent: number[] = [];
  #shapes = new Map<string, ShapeTally>();

  constructor(records: Records, crawl: string, host: string) {
    this.#records = records;
    this.#folder = `barren/${crawl}`;
    this.#name = digest(host).slice(0, 16);
  }

  get size(): number {
    return this.#prints.size;
  }

  has(print: number): boolean {
    return this.#prints.has(print);
  }

  /** Whether it is new. */
  add(print: number): boolean {
    if (this.#prints.has(print)) return false;
    this.#prints.add(print);
    if (this.#recent.push(print) >= CHUNK_PRINTS) {
      this.#keep(this.#recent);
      this.#recent = [];
    }
    return true;
  }

  tallyOf(shape: string): ShapeTally {
    return this.#shapes.get(shape) ?? [0, 0, 0];
  }

  setTally(shape: string, tally: ShapeTally): void {
    this.#shapes.delete(shape);
    this.#shapes.set(shape, tally);
    if (this.#shapes.size > MOST_SHAPES) this.#shapes.delete(this.#shapes.keys().next().value!);
  }

  /** Takes in what other workers have learnt since. */
  async load(): Promise<void> {
    const head = (await this.#records.get<Head>(this.#folder, this.#name))?.value;
    if (!head) return;
    const [first, end] = head.chunks;
    const from = Math.max(first, this.#firstChunk + this.#chunks.length);
    const after = from > 0 ? this.#chunkName(from - 1) : this.#name;
    const chunks = from < end ? await this.#records.list<string>(this.#folder, { after, limit: end - from }) : [];
    while (this.#chunks.length > 0 && this.#firstChunk < first) this.#dropOldest();
    if (this.#chunks.length === 0) this.#firstChunk = from;
    for (const { name, value } of chunks) this.#keep(name.startsWith(this.#name) ? unpack(value) : []);
    this.#savedUpTo = end;
    this.#recent = unpack(head.recent);
    for (const print of this.#recent) this.#prints.add(print);
    this.#shapes = new Map(head.shapes);
  }

  /** The head is written last, so a page's fingerprints and its part in the tallies count together or not at all. */
  async save(): Promise<void> {
    const [first, end] = [this.#firstChunk, this.#firstChunk + this.#chunks.length];
    const head: Head = { chunks: [first, end], recent: pack(this.#recent), shapes: [...this.#shapes] };
    const from = Math.max(first, this.#savedUpTo);
    const chunks = this.#chunks
      .slice(from - first)
      .map((prints, at) => ({ name: this.#chunkName(from + at), value: pack(prints) }));
    if (chunks.length > 0) await this.#records.put(this.#folder, chunks);
    await this.#records.put(this.#folder, [{ name: this.#name, value: head }]);
    this.#savedUpTo = end;
  }

  #keep(chunk: number[]): void {
    for (const print of chunk) this.#prints.add(print);
    if (this.#chunks.push(chunk) > MOST_CHUNKS) this.#dropOldest();
  }

  #dropOldest(): void {
    for (const print of this.#chunks.shift()!) this.#prints.delete(print);
    this.#firstChunk++;
  }

  #chunkName(number: number): string {
    return `${this.#name}/${String(number).padStart(8, '0')}`;
  }
}

interface Entry {
  memory: HostMemory;
  /** Undefined while another worker may have written to it since it was read. */
  loading?: Promise<void>;
}

/** One worker's memories of a crawl's hosts. */
export class Memories {
  readonly #records: Records;
  readonly #crawl: string;
  readonly #hosts = new LRUCache<string, Entry>({ maxSize: MOST_PRINTS });
  readonly #unsaved = new Map<string, Entry>();
  readonly #saving = new Map<string, Entry>();

  constructor(records: Records, crawl: string) {
    this.#records = records;
    this.#crawl = crawl;
  }

  async of(host: string): Promise<HostMemory> {
    const entry = this.#entryOf(host);
    entry.loading ??= entry.memory.load().catch((error: unknown) => {
      entry.loading = undefined;
      throw error;
    });
    await entry.loading;
    return entry.memory;
  }

  changed(host: string, memory: HostMemory): void {
    const entry = { memory, loading: Promise.resolve() };
    this.#hosts.set(host, entry, { size: HOST_WEIGHT + memory.size });
    this.#unsaved.set(host, entry);
  }

  async save(): Promise<void> {
    const unsaved = [...this.#unsaved];
    this.#unsaved.clear();
    for (const [host, entry] of unsaved) this.#saving.set(host, entry);
    await pMap(unsaved, ([, { memory }]) => memory.save(), { concurrency: 16 }).finally(() => this.#saving.clear());
  }

  /** Those with changes of ours are on lanes that we hold, and so cannot be stale. */
  refresh(): void {
    for (const [host, entry] of this.#hosts.entries()) {
      if (!this.#unsaved.has(host) && !this.#saving.has(host)) entry.loading = undefined;
    }
  }

  #entryOf(host: string): Entry {
    let entry = this.#unsaved.get(host) ?? this.#saving.get(host) ?? this.#hosts.get(host);
    if (!entry) {
      entry = { memory: new HostMemory(this.#records, this.#crawl, host) };
      this.#hosts.set(host, entry, { size: HOST_WEIGHT });
    }
    return entry;
  }
}
