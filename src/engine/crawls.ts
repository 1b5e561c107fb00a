import { amend } from '../backend/amend.ts';
import type { Counts, Records } from '../backend/ports.ts';
import type { Checks } from '../spider/item-checks.ts';
import { withDefaults, type Settings } from '../spider/settings/index.ts';
import type { Census } from './census.ts';
import type { SinkSpec } from './sink-spec.ts';
import type { Verdict } from './verdict.ts';

export interface Crawl {
  id: string;
  spider: string;
  /** Where a worker on this machine finds the spider. */
  file?: string;
  codeHash?: string;
  seedsHash?: string;
  args: Record<string, string>;
  /** The spider's own settings with `overrides` laid over them. */
  settings: Partial<Settings>;
  /** The settings given on the command line. */
  overrides: Partial<Settings>;
  /** The spider's, kept here for whoever finishes the crawl or reads its items. */
  checks?: Checks;
  uniqueBy?: string[];
  /** For a spider whose items are the records of its downloads. */
  itemStream?: 'images';
  /** The databases that get its items. */
  sinks?: SinkSpec[];
  lanes: number;
  state: 'running' | 'paused' | 'stopping' | 'finished';
  /** Why it was told to stop. */
  stop?: { reason: string; detail?: string };
  /** maxPages is used up. Pictures are still fetched. */
  capped?: true;
  outageSince?: number;
  /** Raised whenever work is added from outside, which voids a finish that was being decided. */
  epoch: number;
  startedAt: number;
  seededAt: number;
  finish?: Finish;
  /** A `crawl` command is still to hand over the result. */
  awaited?: true;
  /** One did, but could not see every follower through. */
  owed?: true;
}

export interface Finish {
  at: number;
  reason: string;
  /** Counted from the ledger, and so exact. */
  tally: Counts;
  census?: Census;
  verdict?: Verdict;
  /** A few of the requests that did not end well. */
  problems: Problem[];
  /** The spider's closed() has run. */
  announced: boolean;
  /** The followers that have had every item. */
  followed?: string[];
  /** When the keeper looks for late writes, until it has. */
  recheckAt?: number;
}

export interface Problem {
  url: string;
  state: 'failed' | 'skipped';
  reason: string;
  detail?: string;
}

const CRAWLS = 'crawls';

export function settingsOf(crawl: Crawl): Settings {
  return withDefaults({ ...crawl.settings, lanes: crawl.lanes });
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

export async function listCrawls(records: Records): Promise<Crawl[]> {
  const entries = await records.list<Crawl>(CRAWLS);
  return entries.map((entry) => entry.value).sort((a, b) => a.startedAt - b.startedAt);
}

/** False if a crawl with that id exists, which is left as it is. */
export async function createCrawl(records: Records, crawl: Crawl): Promise<boolean> {
  return (await records.swap(CRAWLS, crawl.id, crawl, undefined)) !== undefined;
}

/** `change` gives the fields to change, or nothing to leave the crawl as it is. */
export function changeCrawl(
  records: Records,
  id: string,
  change: (crawl: Crawl) => Partial<Crawl> | undefined,
): Promise<Crawl | undefined> {
  return amend<Crawl>(records, CRAWLS, id, (crawl) => {
    const changes = crawl && change(crawl);
    return changes && { ...crawl, ...changes };
  });
}

/** The changes that make a crawl look for work again. */
export function reopened(crawl: Crawl): Partial<Crawl> {
  const state = crawl.state !== 'finished' ? crawl.state : crawl.stop ? 'stopping' : 'running';
  return { state, epoch: crawl.epoch + 1, finish: undefined };
}
