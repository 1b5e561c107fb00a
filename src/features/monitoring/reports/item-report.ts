import type { Records } from '../../../backend/ports.ts';
import type { Crawl } from '../../../engine/crawl/crawls.ts';
import type { FieldStatistics } from '../../../engine/keeper/finish-record.ts';
import { isComplete, readProblems } from '../../../engine/parts/consumers.ts';
import { readDropExamples, type DropExample } from '../../../engine/parts/drops.ts';
import { readFieldStatistics } from '../../../engine/parts/field-statistics.ts';
import {
  readOutcome,
  readRejected,
  SINK_PREFIX,
  sinkName,
  type Rejected,
  type SinkOutcome,
} from '../../../io/databases/delivery.ts';
import type { SinkSpec } from '../../../io/databases/spec.ts';
import { counted } from '../../../util/text/figures.ts';

const FIELDS_SHOWN = 30;

/** What became of a crawl's items, beyond their number. */
export interface ItemReport {
  fields: FieldStatistics;
  drops: DropExample[];
  deliveries: SinkDelivery[];
  /** Of the consumers that are stuck. */
  problems: string[];
}

export interface SinkDelivery {
  spec: SinkSpec;
  state: SinkOutcome | 'pending';
  rejected: Rejected;
}

export async function readItemReport(records: Records, crawl: Crawl): Promise<ItemReport> {
  async function deliveryTo(spec: SinkSpec): Promise<SinkDelivery> {
    const rejected = await readRejected(records, crawl.id, spec);
    if (!isComplete(crawl, { name: sinkName(spec) })) return { spec, rejected, state: 'pending' };
    return { spec, rejected, state: (await readOutcome(records, crawl.id, spec)) ?? 'pending' };
  }
  const [statistics, drops, deliveries, problems] = await Promise.all([
    readFieldStatistics(records, crawl),
    readDropExamples(records, crawl.id),
    Promise.all((crawl.sinks ?? []).map(deliveryTo)),
    readProblems(records, crawl),
  ]);
  // A sink that the crawl no longer has may have left its problem behind.
  const names = new Set(crawl.sinks?.map(sinkName));
  const current = problems.filter(({ name }) => names.has(name) || !name.startsWith(SINK_PREFIX));
  return { fields: statistics, drops, deliveries, problems: current.map(({ problem }) => problem) };
}

export function rejectionLines({ count, examples }: Rejected, place: string): string[] {
  if (count === 0) return [];
  return [
    `Left out of ${place}: ${counted(count, 'item')}`,
    ...examples.map(({ url, reason }) => `  ${url}  ${reason}`),
  ];
}

export function unstoredLines({ unstored = [] }: Rejected, place: string): string[] {
  if (unstored.length === 0) return [];
  const fields = unstored.slice(0, FIELDS_SHOWN).map((field) => JSON.stringify(field));
  return [
    `No column of ${place} takes ${fields.join(', ')}${unstored.length > FIELDS_SHOWN ? ' and more' : ''}. ` +
      'To store a field, add a column or name one with columns=column:field in the URL, and export the crawl there.',
  ];
}
