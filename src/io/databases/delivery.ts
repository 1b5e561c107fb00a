import type { Records } from '../../backend/ports.ts';
import { readStatistics } from '../../engine/crawl/counters.ts';
import { filedAtOf, type Crawl } from '../../engine/crawl/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { doubtAboutReplacing, leavesTooFew } from '../../engine/keeper/verdict.ts';
import { digest } from '../../engine/ledger/rows.ts';
import { forgetTaken, type Consumer, type Recipient } from '../../engine/parts/consumers.ts';
import { readIncomplete, readOutdated } from '../../engine/parts/incomplete.ts';
import type { StoredItem } from '../../engine/parts/parts.ts';
import { SinkError } from './faults.ts';
import type { Sink } from './sink.ts';
import { describeSink, type SinkSpec } from './spec.ts';

/** Items that a database or a feed could not hold. */
export interface Rejected {
  count: number;
  examples: { url: string; reason: string }[];
  /** The fields that a table of the user's has no column for. Their items are stored without them. */
  unstored?: string[];
}

/**
 * `withheld`: the rows are there but out of sight, and the latest rows have not been replaced.
 * `rejected`: the database took too few of the items, and any latest rows have not been replaced.
 */
export type SinkOutcome = 'delivered' | 'withheld' | 'superseded' | 'rejected';

export const NONE_REJECTED: Rejected = { count: 0, examples: [] };
export const SINK_PREFIX = 'sink-';
const EXAMPLES = 3;
const INCOMPLETE = 'incomplete';
/** A private address gives no answer at all, and a person is waiting. */
const PROBE_MS = 10_000;
const PROBE_AGAIN_MS = 60_000;

/** Passwords that were typed into this process's command line, by table. They are kept nowhere else. */
const typedPasswords = new Map<string, string>();

/** When this process last failed to reach each table, or null once it has succeeded. */
const unreachedAt = new Map<string, number | null>();

/** The deliveries whose rejections this process has warned of. */
const warned = new Set<string>();

/** The same for the same table, whatever its key, keep or timeout. */
export function tableOf({ url, table }: SinkSpec): string {
  return JSON.stringify([url, table]);
}

/** Progress is kept under this name. With another key, keep or columns, what was sent before does not count. */
export function sinkName(spec: SinkSpec): string {
  const manner = [tableOf(spec), spec.key.toSorted(), spec.keep, ...(spec.columns ?? [])];
  return SINK_PREFIX + digest(JSON.stringify(manner)).slice(0, 16);
}

export function rememberPassword(spec: SinkSpec, password: string): void {
  typedPasswords.set(tableOf(spec), password);
}

function canLogIn(spec: SinkSpec): boolean {
  return !spec.needsPassword || typedPasswords.has(tableOf(spec));
}

export function sinkConsumers(engine: Engine, crawl: Crawl, isWanted = (_spec: SinkSpec) => true): Consumer[] {
  return (crawl.sinks ?? [])
    .filter((spec) => canLogIn(spec) && isWanted(spec))
    .map((spec) => ({
      name: sinkName(spec),
      stream: crawl.itemStream ?? 'items',
      isOutOfReach: () => isOutOfReach(engine, crawl.spider, spec),
      isSilence: isUnreachable,
      open: () => recipientFor(engine, crawl, spec),
    }));
}

/** Connects, and creates the table. A database that gives no answer is a fault, unless a stack's keeper may reach it. */
export async function checkSink(engine: Engine, spider: string, spec: SinkSpec): Promise<'ready' | 'out-of-reach'> {
  const isShared = engine.besideFunctions && spec.kind !== 'sqlite';
  const probe = { id: `${spider}-check`, spider, startedAt: engine.clock.now() };
  try {
    await (await connect(engine, probe, isShared ? { timeoutMs: PROBE_MS, ...spec } : spec)).close();
    unreachedAt.set(tableOf(spec), null);
    return 'ready';
  } catch (error) {
    if (!(isShared && isUnreachable(error))) throw error;
    unreachedAt.set(tableOf(spec), engine.clock.now());
    return 'out-of-reach';
  }
}

function isUnreachable(error: unknown): boolean {
  return error instanceof SinkError && error.unreachable;
}

async function isOutOfReach(engine: Engine, spider: string, spec: SinkSpec): Promise<boolean> {
  const failedAt = unreachedAt.get(tableOf(spec));
  if (!engine.besideFunctions || failedAt === null) return false;
  if (failedAt !== undefined && engine.clock.now() < failedAt + PROBE_AGAIN_MS) return true;
  // Any other fault is for the delivery itself to meet and report.
  return (await checkSink(engine, spider, spec).catch(() => 'ready')) === 'out-of-reach';
}

export async function connect(
  { backend }: Engine,
  crawl: Pick<Crawl, 'id' | 'spider' | 'startedAt' | 'filedAt'>,
  spec: SinkSpec,
  isExport = false,
): Promise<Sink> {
  if (spec.confined) await (await import('./confined.ts')).checkSinkWithinReach(backend, spec);
  const { openSink } = await import('./sink.ts');
  const password = typedPasswords.get(tableOf(spec));
  const { id, spider } = crawl;
  return openSink(spec, {
    crawl: id,
    spider,
    startedAt: filedAtOf(crawl),
    secrets: backend.secrets,
    password,
    isExport,
  });
}

async function recipientFor(engine: Engine, crawl: Crawl, spec: SinkSpec): Promise<Recipient> {
  const { records } = engine.backend;
  let sink: Sink | undefined;
  let isSuperseded = false;
  let hasRows = false;
  let fieldsNoted = 0;
  const noteRows = (value: boolean): Promise<void> =>
    records.put(`stocked/${crawl.id}`, [{ name: sinkName(spec), value }]);
  /** The table may have been deleted since the last round, or the server may have lost it. */
  async function openChecked(): Promise<Sink> {
    sink = await connect(engine, crawl, spec);
    hasRows = (await records.get<boolean>(`stocked/${crawl.id}`, sinkName(spec)))?.value ?? false;
    if (sink.hadRows || !hasRows) return sink;
    await forgetTaken(records, crawl.id, sinkName(spec));
    await noteRows(false);
    throw new SinkError(`The rows that were sent to ${describeSink(spec)} are gone, so they will be sent again.`, {
      passing: true,
    });
  }
  /** Once a newer crawl's rows are in place, this crawl has nothing left to deliver. */
  async function use(work: (sink: Sink) => Promise<unknown>): Promise<void> {
    try {
      if (!isSuperseded) await work(sink ?? (await openChecked()));
    } catch (error) {
      if (!(error instanceof SinkError && error.superseded)) throw error;
      isSuperseded = true;
    }
  }
  /** A replacement that outlasts the round goes on in the database, where nobody hears if it fails. */
  async function commit(open: Sink, signal: AbortSignal): Promise<void> {
    const [folder, name] = [`stocked/${crawl.id}`, `${sinkName(spec)}.replacing`];
    let hasBegun = false;
    async function onReplacing(): Promise<void> {
      if (await records.get(folder, name)) {
        await records.delete(folder, [name]);
        throw new SinkError(
          'The database gave up replacing the latest rows, which stay as they were. ' +
            'Its log says why, and so does exporting the crawl to it.',
        );
      }
      hasBegun = true;
    }
    try {
      await open.commit({ signal, onReplacing });
    } catch (error) {
      if (hasBegun && signal.aborted) await records.put(folder, [{ name, value: true }]);
      throw error;
    }
  }
  async function obstacleFor(finished: Crawl): Promise<SinkOutcome | undefined> {
    if (spec.keep === 'latest' && doubtAboutReplacing(finished) !== undefined) return 'withheld';
    const { count } = await readRejected(records, crawl.id, spec);
    const { items } = await readStatistics(records, finished);
    return leavesTooFew(finished, items, count) ? 'rejected' : undefined;
  }
  const take = (items: StoredItem[]): Promise<void> =>
    use(async (open) => {
      const rejected = await writeTo(open, items);
      const hasNewField = open.unstored.size > fieldsNoted;
      if (rejected.count > 0 || hasNewField) await noteRejected(records, crawl.id, spec, items, rejected);
      fieldsNoted = open.unstored.size;
      if (rejected.count === items.length) warnOfRejection(engine, crawl, spec, rejected);
      if (!hasRows && rejected.count < items.length) await noteRows((hasRows = true));
    });
  return {
    take,
    async complete(finished, signal) {
      const outdated = await readOutdated(engine.backend, finished);
      if (outdated.length > 0) await use((open) => takeBack(records, crawl.id, spec, open, outdated));
      const incomplete = await readIncomplete(engine.backend, finished);
      if (incomplete.length > 0) await take(incomplete);
      const obstacle = await obstacleFor(finished);
      if (!obstacle) await use((open) => commit(open, signal));
      await noteOutcome(records, crawl.id, spec, isSuperseded ? 'superseded' : (obstacle ?? 'delivered'));
    },
    close: async () => sink?.close(),
  };
}

export async function writeTo(sink: Sink, items: readonly StoredItem[]): Promise<Rejected> {
  const rejections = await sink.write(items);
  const examples = rejections.slice(0, EXAMPLES).map(({ id, reason }) => ({
    url: items.find((item) => item.id === id)!.url.slice(0, 300),
    reason: reason.slice(0, 500),
  }));
  return { count: rejections.length, examples, ...(sink.unstored.size > 0 && { unstored: [...sink.unstored] }) };
}

/** A table that takes nothing should not come to light only when a long crawl ends. */
function warnOfRejection({ log }: Engine, crawl: Crawl, spec: SinkSpec, { examples }: Rejected): void {
  const name = `${crawl.id} ${sinkName(spec)}`;
  if (warned.has(name)) return;
  warned.add(name);
  const message = `${describeSink(spec)} is rejecting items, which stay with the crawl. ${examples[0]!.reason}`;
  log({ level: 'warn', crawl: crawl.id, message });
}

/** Removes the rows of items that are no longer incomplete. Those that still are must then be written again. */
export async function takeBack(
  records: Records,
  crawl: string,
  spec: SinkSpec,
  sink: Sink,
  outdated: readonly StoredItem[],
): Promise<void> {
  await sink.remove(outdated);
  await records.delete(`rejected/${crawl}/${sinkName(spec)}`, [INCOMPLETE]);
}

/** Named after the part's first item, so that a part which is written again is counted once. */
export function noteRejected(
  records: Records,
  crawl: string,
  spec: SinkSpec,
  part: readonly StoredItem[],
  rejected: Rejected,
): Promise<void> {
  return records.put(`rejected/${crawl}/${sinkName(spec)}`, [
    { name: part[0]!.incomplete ? INCOMPLETE : part[0]!.id, value: rejected },
  ]);
}

export function addRejected(sum: Rejected, more: Rejected): Rejected {
  const unstored = [...new Set([...(sum.unstored ?? []), ...(more.unstored ?? [])])];
  const examples = [...sum.examples, ...more.examples].slice(0, EXAMPLES);
  return { count: sum.count + more.count, examples, ...(unstored.length > 0 && { unstored }) };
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
