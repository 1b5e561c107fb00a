import { readDate } from './dates.ts';
import type { AnyPage } from './entries.ts';
import { decimalMarkOf, readNumber } from './numbers.ts';
import { patternOf } from './pattern.ts';
import type { Cleaning } from './schema.ts';

export type Cleaner = (value: unknown, page: AnyPage) => unknown;
type TextCleaner = (text: string, page: AnyPage) => unknown;

const PLAIN: Record<Extract<Cleaning, string>, TextCleaner> = {
  trim: (text) => text.trim(),
  lowercase: (text) => text.toLowerCase(),
  uppercase: (text) => text.toUpperCase(),
  number: (text, page) => readNumber(text, () => decimalMarkOf(page.xpath('/*/@lang').get())),
  date: (text) => readDate(text),
  url: (text, page) => page.resolve(text),
};

export function isMissing(value: unknown): boolean {
  return value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);
}

/** A step that cannot read its value leaves none. On a list it works on each entry. */
export function cleanerFor(step: Cleaning): Cleaner {
  if (typeof step !== 'string' && step.join !== undefined) {
    return (value) => (Array.isArray(value) ? value.join(step.join) : value);
  }
  const readsNumbers = typeof step === 'string' ? step === 'number' : step.number !== undefined;
  const cleanText = textCleanerFor(step);
  const clean: Cleaner = (value, page) => {
    if (Array.isArray(value)) return value.flatMap((entry) => clean(entry, page)).filter((one) => !isMissing(one));
    if (typeof value === 'number' && !readsNumbers) return cleanText(String(value), page);
    return typeof value === 'string' && value ? cleanText(value, page) : value;
  };
  return clean;
}

function textCleanerFor(step: Cleaning): TextCleaner {
  if (typeof step === 'string') return PLAIN[step];
  const { match, remove, replace, split, number, date } = step;
  if (match) {
    const pattern = patternOf(match);
    return (text) => pattern.exec(text)?.slice(0, 2).at(-1);
  }
  if (replace) {
    const pattern = patternOf(replace[0], 'g');
    return (text) => text.replaceAll(pattern, replace[1]);
  }
  if (remove) return (text) => text.replaceAll(remove, '').trim();
  if (split) return (text) => text.split(split).flatMap((part) => part.trim() || []);
  return number ? (text) => readNumber(text, number) : (text) => readDate(text, date);
}
