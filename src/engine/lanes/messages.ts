import { decode, encode } from '../../backend/format.ts';
import { MAX_DELAY_MS, type Message } from '../../backend/ports.ts';
import { mayRender } from '../../spider/settings/render.ts';
import { batchesOf, groupBy } from '../../util/collections.ts';
import { readCrawl, type Crawl } from '../crawl/crawls.ts';
import { freshId, type Engine } from '../engine.ts';
import { laneOf, type RequestRef } from '../ledger/rows.ts';

/** One message. With no requests, it just has the lane look in its deferred queue. */
export interface LaneMessage {
  crawl: string;
  lane: number;
  /** The requests, under the name that they are stored by. */
  tickets: RequestRef[];
  /** Further lanes to wake, which one worker is to have together. */
  others?: number[];
  /** The keeper suspects that messages were lost: queue every pending row again. */
  resend?: true;
}

/** Bundles of requests stay under the 64 kB that SQS bills as one request, even if every character needs escaping. */
export const BUNDLE_LIMIT = { size: 28_000, of: (ref: RequestRef): number => ref.url.length + 50 };

export function readMessage(body: string): LaneMessage {
  return decode<LaneMessage>(body, 'A queued message');
}

export function groupPrefixOf(crawl: string): string {
  return `${crawl}/`;
}

export function laneOfGroup(group: string): number {
  return Number(group.slice(group.lastIndexOf('/') + 1));
}

/** Read afresh, since resuming may change it. All of a crawl's work is in one queue, so that a host has one owner. */
async function renderingAmong({ backend }: Engine, messages: readonly LaneMessage[]): Promise<Set<string>> {
  const ids = new Set(messages.map((message) => message.crawl));
  const crawls = await Promise.all([...ids].map((id) => readCrawl(backend.records, id)));
  return new Set(crawls.flatMap((crawl) => (crawl && mayRender(crawl.settings) ? crawl.id : [])));
}

export async function sendMessages(engine: Engine, messages: readonly LaneMessage[], delayMs = 0): Promise<void> {
  const rendering = engine.backend.queue.hasRenderQueue ? await renderingAmong(engine, messages) : undefined;
  const encoded = messages.map((message): Message => ({
    // Many lanes must not wait for a batch that has the group of one of them.
    group: groupPrefixOf(message.crawl) + (message.others ? `${freshId(engine)}/` : '') + message.lane,
    // Never derived from the content: SQS would drop a second send of the same work for five minutes.
    id: freshId(engine),
    body: encode(message),
    delayMs: delayMs > 0 ? Math.min(Math.ceil(delayMs), MAX_DELAY_MS) : undefined,
    needsBrowser: rendering?.has(message.crawl) || undefined,
  }));
  if (encoded.length > 0) await engine.backend.queue.send(encoded);
}

export async function sendRefs(engine: Engine, crawl: Crawl, refs: readonly RequestRef[]): Promise<void> {
  const byLane = groupBy(refs, (ref) => laneOf(ref.url, crawl.lanes));
  const messages = [...byLane].flatMap(([lane, own]) =>
    batchesOf(own, Infinity, BUNDLE_LIMIT).map((bundle) => ({ crawl: crawl.id, lane, tickets: bundle })),
  );
  await sendMessages(engine, messages);
}
