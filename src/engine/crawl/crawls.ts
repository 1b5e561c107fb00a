// A crawl's own record, and in this folder what goes with it: its seeding, switches, counters and cost.
import pMap from 'p-map';
import type { Records } from '../../backend/ports.ts';
import type { Checks } from '../../spider/items/checks.ts';
import { withDefaults, type Settings } from '../../spider/settings/index.ts';
import { DraglineError } from '../../util/errors.ts';
import type { Finish } from '../keeper/finish-record.ts';
import { addToHistory, markActive, readActive, readHistory, type Among } from './crawl-index.ts';

export type SinkKind = 'postgres' | 'mysql' | 'sqlite' | 'mongodb' | 'redis' | 'search';

/** A database, as a crawl stores it. It holds no password, so it may be printed. */
export interface SinkSpec {
  kind: SinkKind;
  /** Without our own parameters. It may hold {secret:name} marks. For SQLite, `sqlite:` and an absolute path. */
  url: string;
  table: string;
  /** The fields of the business key, or none. */
  key: string[];
  /** In a table of the user's, the fields that go into columns of other names. */
  columns?: [column: string, field: string][];
  keep: 'all' | 'latest';
  /** This crawl may replace a newer one's rows. */
  force?: true;
  timeoutMs?: number;
  /** The certificates in the file that the URL names as its authority, for machines that lack the file. */
  authority?: string;
  /** A password was typed into the URL, and openSink needs it back. */
  needsPassword?: true;
  /** Someone who signed in to a console set the crawl going, so its host and secrets must be within the reach. */
  confined?: true;
}

export interface Crawl {
  id: string;
  spider: string;
  /** Where a worker on this machine finds the spider. */
  file?: string;
  codeHash?: string;
  /** A spider that is written as data travels with its crawl, and so needs no deployment. */
  definition?: unknown;
  /** Someone who signed in to a console had a say in it, so it keeps within the deployer's reach, for good. */
  confined?: true;
  /** The schedule that this is a run of. */
  schedule?: string;
  /** That schedule's series, as it was then. */
  series?: string;
  /** That schedule has someone to tell of its end. */
  notifies?: true;
  /** It reads that crawl's snapshots in place of the web. */
  replayOf?: string;
  /** It only takes snapshots of the pages of that crawl's finds. */
  snapshotsFor?: string;
  seedsHash?: string;
  /** The length of the list with that hash. */
  seedCount?: number;
  args: Record<string, string>;
  /** The spider's own settings with `overrides` laid over them. */
  settings: Partial<Settings>;
  /** The settings given on the command line. */
  overrides: Partial<Settings>;
  /** The spider's, kept here for whoever finishes the crawl or reads its items. */
  checks?: Checks;
  uniqueBy?: string[];
  /** The stream that holds its items, for a spider whose items are the records of its downloads. */
  itemStream?: string;
  /** The databases that get its items. */
  sinks?: SinkSpec[];
  lanes: number;
  /** The default of `ignoreParameters` when it began, on which its rows' ids depend. Older crawls had none. */
  ignoredByDefault?: readonly string[];
  state: 'running' | 'paused' | 'stopping' | 'finished';
  /** Why it was told to stop. */
  stop?: { reason: string; detail?: string };
  /** maxPages is used up. Files are still fetched. */
  capped?: true;
  outageSince?: number;
  /** Raised whenever work is added from outside, which voids a finish that was being decided. */
  epoch: number;
  startedAt: number;
  /** Its place among the crawls, if the clock had been set back to before the start of the last one. */
  filedAt?: number;
  seededAt: number;
  finish?: Finish;
  /** Export pending: a `crawl` command is still to write out the result. */
  awaited?: true;
  /** Delivery pending: one did, but some consumer has not had everything yet. */
  owed?: true;
  /** Failed rows that are still to be queued again. It cannot finish until they have been. */
  retry?: Retry;
  /** When a retry was last asked for. Workers then load the spider afresh, since it may have been mended. */
  retriedAt?: number;
  /** Why the last worker that tried could not load its spider. */
  loadProblem?: string;
  /** Its data is being removed, and nothing may change it any more. */
  deleting?: true;
}

/** Which failed rows are meant. A row must fit one entry of each list that is given. */
export interface FailureFilter {
  reasons?: string[];
  /** Lines of the spider, as `placeIn` gives them. Null stands for the failures that name none. */
  places?: (string | null)[];
  /** Each stands for its subdomains too. */
  hosts?: string[];
  urls?: string[];
}

export interface Retry extends FailureFilter {
  /** A row that failed after this time has had its retry. */
  askedAt: number;
}

const CRAWLS = 'crawls';
/** The history cannot order crawls of the same second, and may name one that a crash kept from being made. */
const SPARE = 8;

export function settingsOf(crawl: Crawl): Settings {
  const own = { ignoreParameters: crawl.ignoredByDefault ?? [], ...crawl.settings, lanes: crawl.lanes };
  // The cache may hold what a trusted crawl fetched from a private host.
  return withDefaults(crawl.confined ? { ...own, httpCache: false } : own);
}

/** Whether it still takes work: it has neither been told to stop nor finished. */
export function isOpen({ state }: Crawl): boolean {
  return state === 'running' || state === 'paused';
}

export function isOutOfTime({ startedAt, settings }: Crawl, now: number): boolean {
  return now > startedAt + (settings.maxTimeMs ?? Infinity);
}

export function lanesOf(crawl: Crawl): number[] {
  return Array.from({ length: crawl.lanes }, (_, lane) => lane);
}

export async function readCrawl(records: Records, id: string): Promise<Crawl | undefined> {
  return (await records.get<Crawl>(CRAWLS, id))?.value;
}

/** What is deleted reads as empty, so to a reader the end of the data proves nothing. */
export async function checkNotDeleted(records: Records, id: string): Promise<void> {
  const crawl = await readCrawl(records, id);
  if (!crawl || crawl.deleting) throw new DraglineError(`${id} was deleted while it was being read.`);
}

/** Every crawl that was ever run, oldest first. Nothing that runs regularly should need this. */
export async function listCrawls(records: Records): Promise<Crawl[]> {
  const entries = await records.list<Crawl>(CRAWLS);
  return entries.map((entry) => entry.value).sort(oldestFirst);
}

/** The crawls that are unfinished or have something pending, and some that lately were. Oldest first. */
export async function listActiveCrawls(records: Records): Promise<Crawl[]> {
  const ids = (await readActive(records)).map((mark) => mark.name);
  return readCrawls(records, ids);
}

/** The newest `limit` crawls, newest first. */
export async function recentCrawls(records: Records, among: Among, limit: number): Promise<Crawl[]> {
  const crawls = await readCrawls(records, await readHistory(records, among, limit + SPARE));
  return crawls.reverse().slice(0, limit);
}

/** The newest crawl that passes the test. It reads little further back than that one, or than `lookBack` crawls. */
export async function newestCrawl(
  records: Records,
  among: Among,
  test: (crawl: Crawl) => boolean = () => true,
  lookBack = Infinity,
): Promise<Crawl | undefined> {
  for (let limit = SPARE; ; limit *= 8) {
    const ids = await readHistory(records, among, limit);
    const found = (await readCrawls(records, ids)).findLast((crawl) => !crawl.deleting && test(crawl));
    if (found ?? (ids.length < limit || limit >= lookBack)) return found;
  }
}

async function readCrawls(records: Records, ids: string[]): Promise<Crawl[]> {
  const crawls = await pMap(ids, (id) => readCrawl(records, id), { concurrency: 16 });
  return crawls.filter((crawl) => crawl !== undefined).sort(oldestFirst);
}

/** A time that rises from each crawl to the next, whatever is done to the clock. */
export function filedAtOf({ filedAt, startedAt }: Pick<Crawl, 'filedAt' | 'startedAt'>): number {
  return filedAt ?? startedAt;
}

export function oldestFirst(a: Crawl, b: Crawl): number {
  return filedAtOf(a) - filedAtOf(b);
}

/** The `filedAt` of a crawl that starts now. */
export async function nextFiledAt(records: Records, now: number): Promise<number | undefined> {
  const [newest] = await recentCrawls(records, {}, 1);
  return newest && filedAtOf(newest) > now ? filedAtOf(newest) + 1000 : undefined;
}

/** False if a crawl with that id exists, which is left as it is. */
export async function createCrawl(records: Records, crawl: Crawl): Promise<boolean> {
  if (await readCrawl(records, crawl.id)) return false;
  await markActive(records, crawl.id);
  await addToHistory(records, crawl);
  return (await records.swap(CRAWLS, crawl.id, crawl, undefined)) !== undefined;
}

/** `change` gives the fields to change, or nothing to leave the crawl as it is. */
export async function changeCrawl(
  records: Records,
  id: string,
  change: (crawl: Crawl) => Partial<Crawl> | undefined,
): Promise<Crawl | undefined> {
  for (;;) {
    const entry = await records.get<Crawl>(CRAWLS, id);
    const changes = entry && !entry.value.deleting && change(entry.value);
    if (!changes) return entry?.value;
    const changed = { ...entry.value, ...changes };
    // It may have left the index, and the change may give someone work.
    if (isAtRest(entry.value)) await markActive(records, id);
    if (await records.swap(CRAWLS, id, changed, entry.version)) return changed;
  }
}

/** For a finished crawl. It changes nothing if that has been reopened since it was read. */
export function changeFinished(
  records: Records,
  crawl: Crawl,
  change: (current: Crawl) => Partial<Crawl>,
): Promise<Crawl | undefined> {
  return changeCrawl(records, crawl.id, (current) =>
    current.finish && current.epoch === crawl.epoch ? change(current) : undefined,
  );
}

export function removeCrawlRecord(records: Records, id: string): Promise<void> {
  return records.delete(CRAWLS, [id]);
}

/** Whether the keeper has done all that it will ever do for it. */
export function isAtRest({ finish, deleting }: Crawl): boolean {
  return !deleting && finish?.announced === true && finish.recheckAt === undefined && finish.eventDueAt === undefined;
}

/** The changes that make a crawl look for work again. */
export function reopened(crawl: Crawl): Partial<Crawl> {
  const state = crawl.state !== 'finished' ? crawl.state : crawl.stop ? 'stopping' : 'running';
  return { state, epoch: crawl.epoch + 1, finish: undefined };
}
