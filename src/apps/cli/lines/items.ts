import type { Crawl } from '../../../engine/crawl/crawls.ts';
import type { FieldStatistics } from '../../../engine/keeper/finish-record.ts';
import {
  doubtAbout,
  doubtAboutReplacing,
  endedAsPlanned,
  isBreached,
  shareOf,
} from '../../../engine/keeper/verdict.ts';
import { rejectionLines, unstoredLines, type SinkDelivery } from '../../../features/monitoring/reports/index.ts';
import { describeSink } from '../../../io/databases/spec.ts';
import { counted } from '../../../util/text/figures.ts';
import { didYouMean } from '../../../util/text/nearest.ts';

const FIELDS_SHOWN = 30;

/** The emptiest first, since those are the ones to look into. */
export function fillLines({ items, filled, isCutShort }: FieldStatistics): string[] {
  const fields = Object.entries(filled).sort(([, a], [, b]) => a - b);
  if (items === 0 || fields.length === 0) return [];
  const shown = fields
    .slice(0, FIELDS_SHOWN)
    .map(([name, count]) => `${name.replaceAll(/\s/g, ' ')} ${shareOf(count, items)}`);
  const more = isCutShort || fields.length > FIELDS_SHOWN ? ', and more' : '';
  return [`Fields filled: ${shown.join(', ')}${more}`];
}

/** A misspelt key would otherwise let every duplicate through without a word. */
export function keyLines({ uniqueBy = [] }: Crawl, { items, filled }: FieldStatistics): string[] {
  const absent = items > 0 ? uniqueBy.filter((field) => filled[field] === 0) : [];
  const present = Object.keys(filled).filter((field) => filled[field]! > 0);
  return absent.map(
    (field) =>
      `uniqueBy had nothing to compare, since no item has ${JSON.stringify(field)}.${didYouMean(field, present)}`,
  );
}

export function verdictLines({ checks, finish }: Crawl): string[] {
  if (!checks || !finish?.verdict) return [];
  const { breaches, baseline, accepted } = finish.verdict;
  if (breaches.length > 0) {
    return [
      `Checks failed${accepted ? ', and the items were accepted all the same' : ''}:`,
      ...breaches.map((breach) => `  ${breach}`),
    ];
  }
  if (baseline) return [`Checks passed, against ${counted(baseline.items, 'item')} in ${baseline.crawl}.`];
  const isUnmeasured = checks.maxDrop !== undefined;
  return [
    `Checks passed.${isUnmeasured ? ' maxDrop had no earlier crawl with these arguments and seeds to go by.' : ''}`,
  ];
}

/** The other doubts are told by how the crawl ended, and by its checks. */
export function flawLines(crawl: Crawl): string[] {
  const flaw = endedAsPlanned(crawl) && !isBreached(crawl) && !crawl.snapshotsFor ? doubtAbout(crawl) : undefined;
  return flaw === undefined ? [] : [`Not sound: it ${flaw}.`];
}

export function deliveryLines(crawl: Crawl, items: number, { spec, state, rejected }: SinkDelivery): string[] {
  const place = describeSink(spec);
  const keyed = spec.key.length > 0 ? `, as one row for each ${spec.key.join(' and ')}` : '';
  const unreplaced = spec.keep === 'latest' ? ', so its latest rows were not replaced' : '';
  const line = {
    pending: `Delivery to ${place} is not complete.`,
    delivered: `Delivered ${counted(items - rejected.count, 'item')} to ${place}${keyed}`,
    rejected: `Too few items were taken by ${place}${unreplaced}. Mend the cause below, and export the crawl to it.`,
    withheld: `The latest rows of ${place} were not replaced, since the crawl ${doubtAboutReplacing(crawl) ?? 'was in doubt'}.`,
    superseded: `The latest rows of ${place} were not replaced, since they are from a newer crawl.`,
  }[state];
  const again =
    state === 'delivered' && rejected.count > 0 ? ['To add them, mend the cause and export the crawl there.'] : [];
  return [line, ...rejectionLines(rejected, place), ...again, ...unstoredLines(rejected, place)];
}
