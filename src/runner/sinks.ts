import type { Records } from '../backend/ports.ts';
import type { Crawl } from '../engine/crawls.ts';
import type { Engine } from '../engine/engine.ts';
import type { Follower, Recipient } from '../engine/following.ts';
import type { StoredItem } from '../engine/parts.ts';
import { digest } from '../engine/rows.ts';
import { doubtAbout } from '../engine/verdict.ts';
import { SinkError } from '../output/sinks/faults.ts';
import type { Sink, SinkSpec } from '../output/sinks/index.ts';

/** Items that a database or a feed could not hold. */
export interface Rejected {
  count: number;
  examples: { url: string; reason: string }[];
}

/** `withheld`: the rows are there but out of sight, and the latest rows have not been replaced. */
export type SinkOutcome = 'delivered' | 'withheld' | 'superseded';

export const NONE_REJECTED: Rejected = { count: 0, examples: [] };
export const SINK_PREFIX = 'sink-';
const EXAMPLES = 3;

/** Passwords that were typed into this process's command line, by the sink's name. They are kept nowhere else. */
const typedPasswords = new Map<string, string>();

/** The same for the same table, whatever its key, keep or timeout. */
export function sinkName({ url, table }: SinkSpec): string {
  return SINK_PREFIX + digest(JSON.stringify([url, table])).slice(0, 16);
}

export function rememberPassword(spec: SinkSpec, password: string): void {
  typedPasswords.set(sinkName(spec), password);
}

function canReach(spec: SinkSpec): boolean {
  return !spec.needsPassword || typedPasswords.has(sinkName(spec));
}

export function sinkFollowers(engine: Engine, crawl: Crawl, isWanted = (_spec: SinkSpec) => true): Follower[] {
  return (crawl.sinks ?? [])
    .filter((spec) => canReach(spec) && isWanted(spec))
    .map((spec) => ({
      name: sinkName(spec),
      stream: 'items',
      open: () => recipientFor(engine, crawl, spec),
    }));
}

export async function connect(
  { backend }: Engine,
  { id, spider, startedAt }: Pick<Crawl, 'id' | 'spider' | 'startedAt'>,
  spec: SinkSpec,
): Promise<Sink> {
  const { openSink } = await import('../output/sinks/index.ts');
  const password = typedPasswords.get(sinkName(spec));
  return openSink(spec, { crawl: id, spider, startedAt, secrets: backend.secrets, password });
}

async function recipientFor(engine: Engine, crawl: Crawl, spec: SinkSpec): Promise<Recipient> {
  const { records } = engine.backend;
  let sink: Sink | undefined;
  let isSuperseded = false;
  /** Once a newer crawl's rows are in place, this crawl has nothing left to deliver. */
  async function use(work: (sink: Sink) => Promise<unknown>): Promise<void> {
    try {
      if (!isSuperseded) await work((sink ??= await connect(engine, crawl, spec)));
    } catch (error) {
      if (!(error instanceof SinkError && error.superseded)) throw error;
      isSuperseded = true;
    }
  }
  return {
    take: (items) => use((open) => writeTo(open, items, records, crawl, spec)),
    async complete(finished) {
      const isWithheld = spec.keep === 'latest' && doubtAbout(finished) !== undefined;
      if (!isWithheld) await use((open) => open.commit());
      await noteOutcome(records, crawl.id, spec, isSuperseded ? 'superseded' : isWithheld ? 'withheld' : 'delivered');
    },
    close: async () => sink?.close(),
  };
}

/** Also keeps a note of what the database would not take. */
export async function writeTo(
  sink: Sink,
  items: readonly StoredItem[],
  records: Records,
  crawl: Crawl,
  spec: SinkSpec,
): Promise<Rejected> {
  const rejections = await sink.write(items);
  if (rejections.length === 0) return NONE_REJECTED;
  const examples = rejections.slice(0, EXAMPLES).map(({ id, reason }) => ({
    url: items.find((item) => item.id === id)!.url.slice(0, 300),
    reason: reason.slice(0, 500),
  }));
  const rejected = { count: rejections.length, examples };
  // Named after the part's first item, so that a part which is written again is counted once.
  await records.put(`rejected/${crawl.id}/${sinkName(spec)}`, [{ name: items[0]!.id, value: rejected }]);
  return rejected;
}

export function addRejected(sum: Rejected, more: Rejected): Rejected {
  return { count: sum.count + more.count, examples: [...sum.examples, ...more.examples].slice(0, EXAMPLES) };
}

export async function readRejected(records: Records, crawl: string, spec: SinkSpec): Promise<Rejected> {
  const entries = await records.list<Rejected>(`rejected/${crawl}/${sinkName(spec)}`);
  return entries.map((entry) => entry.value).reduce(addRejected, NONE_REJECTED);
}

export function noteOutcome(records: Records, crawl: string, spec: SinkSpec, outcome: SinkOutcome): Promise<void> {
  return records.put(`deliveries/${crawl}`, [{ name: sinkName(spec), value: outcome }]);
}

export async function readOutcome(records: Records, crawl: string, spec: SinkSpec): Promise<SinkOutcome | undefined> {
  return (await records.get<SinkOutcome>(`deliveries/${crawl}`, sinkName(spec)))?.value;
}
