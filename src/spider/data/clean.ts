import { messageOf } from '../../util/errors.ts';
import { readDate } from '../../util/text/dates.ts';
import { clipped } from '../../util/text/display.ts';
import type { AnyPage } from './entries.ts';
import { decimalMarkOf, readNumber } from './numbers.ts';
import type { Cleaning } from './schema.ts';

export type Cleaner = (value: unknown, page: AnyPage, complain: (why: string) => undefined) => unknown;
type TextCleaner = (text: string, page: AnyPage) => unknown;

const PLAIN: Record<Extract<Cleaning, string>, TextCleaner> = {
  trim: (text) => text.trim(),
  lowercase: (text) => text.toLowerCase(),
  uppercase: (text) => text.toUpperCase(),
  number: (text, page) => readNumber(text, () => decimalMarkOf(page.xpath('/*/@lang').get())),
  date: (text) => readDate(text),
  url: (text, page) => page.resolve(text),
};

const SOUGHT: Partial<Record<string, string>> = {
  number: 'number that can be read',
  date: 'date that can be read',
  url: 'web address',
};

export function isMissing(value: unknown): boolean {
  return value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);
}

/** A step that cannot read its value leaves none, and says why. On a list it works on each entry. */
export function cleanerFor(step: Cleaning, hasDefault: boolean): Cleaner {
  if (typeof step !== 'string' && step.join !== undefined) {
    return (value) => (Array.isArray(value) ? value.join(step.join) : value);
  }
  const name = typeof step === 'string' ? step : Object.keys(step)[0]!;
  // A default says that some texts are expected to hold nothing, as "Sold out" holds no number.
  const sought = hasDefault ? undefined : SOUGHT[name];
  const cleanText = textCleanerFor(step);
  const clean: Cleaner = (value, page, complain) => {
    if (Array.isArray(value)) {
      return value.flatMap((entry) => clean(entry, page, complain)).filter((one) => !isMissing(one));
    }
    const text = typeof value === 'number' && name !== 'number' ? String(value) : value;
    if (typeof text !== 'string' || !text) return value;
    try {
      const cleaned = cleanText(text, page);
      if (cleaned === undefined && sought && text.trim()) {
        complain(
          `${JSON.stringify(clipped(text, 60))} holds no ${sought}. If that is expected, give the field a default.`,
        );
      }
      return cleaned;
    } catch (error) {
      return complain(messageOf(error));
    }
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

/** Without the `u` flag `\p{L}` would silently match "p{L}", and with it harmless escapes such as `\-` are errors. */
export function patternOf(source: string, flags = ''): RegExp {
  return new RegExp(source, /\\[pPu]\{/.test(source) ? `${flags}u` : flags);
}
