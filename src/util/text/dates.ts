// Reads dates as people and programs write them. Nothing here depends on the machine's clock, time zone or locale.
import { attempt, DraglineError } from '../errors.ts';

export type DateOrder = 'dmy' | 'mdy';

export interface WrittenDate {
  /** As 2026-12-25. One such as 03/04/2026 has two readings, with the day first and then with the month first. */
  readings: string[];
  start: number;
  end: number;
}

/** Their months are known in any text. */
const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'nl', 'pt'];
const YEAR_FIRST = /(?<!\d)(\d{4})(?:[-/.]|\. | ?[年년] ?)(\d\d?)(?:[-/.]|\. | ?[月월] ?)(\d\d?)(?!\d)[日일]?/;
const YEAR_LAST = /(?<!\d)(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})(?!\d)/;
/** The alphabets from Latin to Greek with accents. With `\p{L}`, the patterns take far longer to compile. */
const LETTER = String.raw`[a-z\u00c0-\u1fff]`;
const MONTH = `(?<month>${LETTER}{3,12})`;
const SPELLED = [
  String.raw`(?<!\d)(?<day>\d\d?)(?:st|nd|rd|th|er|º)?(?:\.?[\s-]|\.)(?:of |de )?${MONTH}(?:\.?,?[\s-]|\.)(?:de )?(?<year>\d{4})(?!\d)`,
  String.raw`(?<!${LETTER})${MONTH}\.?[ -](?<day>\d\d?)(?:st|nd|rd|th)?(?: ?, ?|[ -])(?<year>\d{4})(?!\d)`,
  String.raw`(?<!\d)(?<year>\d{4})\.?[ -]${MONTH}\.?[ -](?<day>\d\d?)(?!\d|(?:st|nd|rd|th)?,? ?\d{4})`,
].map((form) => new RegExp(form, 'gi'));

/** The date in a text, as 2026-12-25. One such as 03/04/2026 is read only if its order is given. */
export function readDate(text: string, order?: DateOrder): string | undefined {
  const found = findDate(text, { order });
  if (!found || found.readings.length < 2) return found?.readings[0];
  const written = text.slice(found.start, found.end).match(/\d+/g)!.map(Number).join('/');
  throw new DraglineError(`${written} can be read in two ways. Clean it with { date: dmy } or { date: mdy }.`);
}

export function findDate(
  text: string,
  { order, language }: { order?: DateOrder; language?: string } = {},
): WrittenDate | undefined {
  const at = ({ index, 0: whole }: RegExpExecArray, ...readings: (string | undefined)[]): WrittenDate => ({
    readings: [...new Set(readings)].filter((reading) => reading !== undefined),
    start: index,
    end: index + whole.length,
  });
  const plain = YEAR_FIRST.exec(text);
  if (plain) return at(plain, isoDate(Number(plain[1]), Number(plain[2]), Number(plain[3])));

  const numbers = YEAR_LAST.exec(text);
  if (numbers) {
    const [, first, second, year] = numbers.map(Number);
    const readings = { dmy: isoDate(year!, second!, first!), mdy: isoDate(year!, first!, second!) };
    return order ? at(numbers, readings[order]) : at(numbers, readings.dmy, readings.mdy);
  }
  const spelled: RegExpExecArray[] = [];
  // `matchAll` would copy each pattern at each call.
  for (const form of SPELLED) for (let match; (match = form.exec(text));) spelled.push(match);
  for (const match of spelled.sort((a, b) => a.index - b.index)) {
    const { year, month: name, day } = match.groups!;
    const month = monthOf(name!, language);
    if (month) return at(match, isoDate(Number(year), month, Number(day)));
  }
  return undefined;
}

function isoDate(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? date.toISOString().slice(0, 10) : undefined;
}

const ENGLISH = 'january february march april may june july august september october november december'.split(' ');

/** English is written out, since `Intl` takes tens of milliseconds to start. */
const monthsByLanguage = new Map([
  [
    'en',
    new Map(
      ENGLISH.flatMap((name, at) => [name, name.slice(0, 3), name.slice(0, 4)].map((form) => [form, at + 1] as const)),
    ),
  ],
]);

/** From 1 to 12. The text's own language goes first, since "listopad" is October in Croatian and November in Czech. */
export function monthOf(name: string, language = 'en'): number | undefined {
  for (const one of [language.split('-')[0]!, ...LANGUAGES]) {
    if (!monthsByLanguage.has(one)) monthsByLanguage.set(one, monthNames(one));
    const month = monthsByLanguage.get(one)!.get(name.toLowerCase());
    if (month) return month;
  }
  return undefined;
}

function monthNames(language: string): Map<string, number> {
  const names = new Map<string, number>();
  // Languages such as Polish have another form for a month that follows a day.
  for (const day of LANGUAGES.includes(language) ? [undefined] : [undefined, 'numeric' as const]) {
    for (const length of ['long', 'short'] as const) {
      const options = { day, month: length, timeZone: 'UTC', calendar: 'gregory' };
      const format = attempt(() => new Intl.DateTimeFormat([language, 'en'], options));
      for (let month = 1; format && month <= 12; month++) {
        const { value } = format.formatToParts(Date.UTC(2000, month - 1)).find(({ type }) => type === 'month')!;
        names.set(value.toLowerCase().replace('.', ''), month);
      }
    }
  }
  return names;
}
