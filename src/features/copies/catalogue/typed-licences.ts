// Licences as people type them, in a sheet, a form or a command.
import { readDate } from '../../../util/text/dates.ts';
import { groupBy } from '../../../util/collections.ts';
import { attempt } from '../../../util/errors.ts';
import { clipped } from '../../../util/text/display.ts';
import { NONE, readSites, type Licence } from './licences.ts';

export interface TypedLicence extends Omit<Licence, 'sites'> {
  sites: string;
}

const NO_LIMIT = /^(?:perpetual|unlimited|indefinite|never|open(?:.ended)?|0000-00-00)$/i;
/** Each find holds a copy of its original's licences, beside its evidence. */
const MAX_BYTES = 30_000;
const LONGEST_NOTE = 1000;

/** Gives no licence and no problem if it names no site and no day. With both, some sites were left out. */
export function readLicence(typed: TypedLicence): { licence?: Licence; problem?: string | undefined } {
  const { sites, problem } = readSites(typed.sites);
  const [first, last] = [readDay(typed.firstDay, 'first'), readDay(typed.lastDay, 'last')];
  const note = typed.note?.trim();
  const faults = [
    first.problem,
    last.problem,
    first.day && last.day && last.day < first.day && `The last day, ${last.day}, is before the first, ${first.day}.`,
    (first.day ?? last.day) && sites.length === 0 && !problem && 'The licence has days, but no site.',
    note && note.length > LONGEST_NOTE && `The note has over ${LONGEST_NOTE} characters.`,
  ].filter(Boolean);
  if (faults.length > 0 || sites.length === 0)
    return { problem: [problem, ...faults].filter(Boolean).join(' ') || undefined };
  const terms = { ...(first.day && { firstDay: first.day }), ...(last.day && { lastDay: last.day }) };
  return { licence: { sites, ...terms, ...(note && { note }) }, problem };
}

function readDay(cell = '', which: string): { day?: string; problem?: string } {
  const text = cell.trim();
  if (NONE.test(text) || NO_LIMIT.test(text)) return {};
  const isOneDate = text.length < 100 && text.split(/\s/).filter((word) => /\d{4}/.test(word)).length === 1;
  const day = isOneDate && attempt(() => readDate(text));
  if (day) return { day };
  const readings = isOneDate ? [readDate(text, 'dmy'), readDate(text, 'mdy')] : [];
  const fault = readings[0]
    ? `can mean ${readings.join(' or ')}. Write it as one of those`
    : 'is no date. Write it as year-month-day, as in 2027-03-31';
  return { problem: `The ${which} day, "${clipped(text, 60)}", ${fault}.` };
}

/** Those with the same days and note become one. */
export function joinLicences(licences: Licence[]): Licence[] {
  const same = groupBy(licences, ({ firstDay, lastDay, note }) => JSON.stringify([firstDay, lastDay, note]));
  return Array.from(same.values(), (group) => ({
    ...group[0]!,
    sites: [...new Set(group.flatMap(({ sites }) => sites))],
  }));
}

/** Why one picture cannot have all of these, if it cannot. */
export function excessOf(licences: Licence[] = []): string | undefined {
  if (Buffer.byteLength(JSON.stringify(licences)) <= MAX_BYTES) return undefined;
  return `Its licences take over ${MAX_BYTES / 1000} kB of text. Shorten their notes, or leave out those that ended long ago.`;
}
