import type { Records } from '../backend/ports.ts';
import type { Crawl } from '../engine/crawls.ts';
import type { Engine } from '../engine/engine.ts';
import type { Follower, Recipient } from '../engine/following.ts';
import type { StoredItem } from '../engine/parts.ts';
import { digest } from '../engine/rows.ts';
import type { Rejection, Sink, SinkSpec } from '../output/sinks/index.ts';

/** Items that a database or a feed could not hold. */
export interface Rejected {
  count: number;
  examples: { url: string; reason: string }[];
}

const EXAMPLES = 3;

/** Passwords that were typed into this process's command line, by the sink's name. They are kept nowhere else. */
const typedPasswords = new Map<string, string>();

/** The same for the same table, whatever the URL's other options. */
export function sinkName({ url, table }: SinkSpec): string {
  return `sink-${digest(JSON.stringify([url, table])).slice(0, 16)}`;
}

export function rememberPassword(spec: SinkSpec, password: string): void {
  typedPasswords.set(sinkName(spec), password);
}

export function canReach(spec: SinkSpec): boolean {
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
  const sink = await connect(engine, crawl, spec);
  return {
    async take(items) {
      const rejections = await sink.write(items);
      if (rejections.length === 0) return;
      // Named after an item, so that a batch which is taken again is counted once.
      const entry = { name: rejections[0]!.id, value: rejectedOf(items, rejections) };
      await engine.backend.records.put(`rejected/${crawl.id}/${sinkName(spec)}`, [entry]);
    },
    complete: () => sink.commit(),
    close: () => sink.close(),
  };
}

export function rejectedOf(items: readonly StoredItem[], rejections: Rejection[]): Rejected {
  const examples = rejections.slice(0, EXAMPLES).map(({ id, reason }) => ({
    url: items.find((item) => item.id === id)!.url.slice(0, 300),
    reason: reason.slice(0, 500),
  }));
  return { count: rejections.length, examples };
}

export function addRejected(sum: Rejected, more: Rejected): Rejected {
  return { count: sum.count + more.count, examples: [...sum.examples, ...more.examples].slice(0, EXAMPLES) };
}

export async function readRejected(records: Records, crawl: string, spec: SinkSpec): Promise<Rejected> {
  const entries = await records.list<Rejected>(`rejected/${crawl}/${sinkName(spec)}`);
  return entries.map((entry) => entry.value).reduce(addRejected, { count: 0, examples: [] });
}
