import type { Records } from '../backend/ports.ts';
import { lanesOf, type Crawl } from '../engine/crawls.ts';
import { sinkName } from '../runner/sinks.ts';

// All that is stored for one crawl alone. Whatever stores something new for a crawl adds its place here.

/** Each is followed by the crawl's id. */
const LEDGER_SUFFIXES = ['', '.keys', '.warc'];

/** Each has a record that is named after the crawl. */
export const SHARED_FOLDERS = [
  'bookmarks',
  'closing',
  'counters',
  'drops',
  'earlier',
  'gatherings',
  'log-sizes',
  'logins',
  'matched-with',
  'matching',
  'retries',
  'scopes',
  'snapshot-crawls',
  'sweeps',
  'warc-secrets',
];

/** Each has a folder that is named after the crawl. */
const PARENT_FOLDERS = [
  'budgets',
  'census',
  'cookies',
  'deliveries',
  'failures',
  'followers',
  'hits',
  'hits-shown',
  'host-totals',
  'lanes',
  'logs',
  'requests',
  'robots',
  'seeded',
  'stocked',
  'store',
  'tdmrep',
];

export function ledgersOf({ id }: Crawl): string[] {
  return LEDGER_SUFFIXES.map((suffix) => id + suffix);
}

export function blobFolderOf({ id }: Crawl): string {
  return `crawls/${id}/`;
}

/** In the order in which to empty them: a folder goes before the records that tell of it. */
export async function recordFoldersOf(records: Records, crawl: Crawl): Promise<string[]> {
  const { id, sinks = [] } = crawl;
  const told = await Promise.all(['followers', 'deliveries'].map((parent) => records.list(`${parent}/${id}`)));
  const readers = new Set([...told.flat().map(({ name }) => name), ...sinks.map(sinkName)]);
  return [
    ...[...readers].flatMap((name) => [`followed/${id}/${name}`, `rejected/${id}/${name}`]),
    ...lanesOf(crawl).map((lane) => `waiting/${id}/${lane}`),
    ...PARENT_FOLDERS.map((parent) => `${parent}/${id}`),
  ];
}
