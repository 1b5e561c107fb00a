// The date of publication is the one that the page states for programs, or else the one in its byline or its address.
import { findDate, monthOf, type DateOrder } from '../../../util/text/dates.ts';
import { cached } from '../select/cache.ts';
import { MAX_SNIPPET_LENGTH, type Snippet } from './byline.ts';
import { Mark } from './marks.ts';
import type { Statements } from './statements.ts';

const META =
  /publish(ed)?([-_:.]?(time|date|at|on))?$|pub(lication)?[-_]?date$|^citation_(online_)?date$|^dc\.(date\.)?(issued|created)$/;
/** These may as well hold the day of the last change. */
const VAGUE_META = /^(\w+\.)?date$/;
const PUBLISHED =
  /\b(publi[sceé]\w*|posted|created|written|asked|submitted|started|veröffentlicht|erstellt|pubblicato|gepubliceerd|geplaatst)|опубликован|发布|公開|投稿/iu;
const MODIFIED =
  /\b(update|modifi|edited|revised|reviewed|aktualisiert|geändert|mise? à jour|actualiza|atualiza|aggiorna|bijgewerkt)|обновлен|更新/iu;
const OTHER_DAY =
  /\b(join(ed)?|registered|since|until|expires?|ends|deadline|starts|due|effective|as of|born|today|copyright|accessed|retrieved|active|released?|events?|deliver\w*|arrives|when|last (post|reply))\b|©/i;
const SENTENCE = /(?<!\S)\p{Ll}+ +\p{Ll}+ +\p{Ll}+/u;
const TIME =
  /^(?:T|,? (?:at |um |à |- |@ )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\b\.?)? ?(?:(?:GMT|UTC)? ?([+-]\d\d):?(\d\d)?(?![\d:])|(Z|[A-Z]{3,4})\b)?/i;
/** Those that stand for one offset only. */
const ZONES = new Map(
  Object.entries({
    Z: 'Z',
    GMT: 'Z',
    UTC: 'Z',
    EST: '-05:00',
    EDT: '-04:00',
    CDT: '-05:00',
    MDT: '-06:00',
    PST: '-08:00',
    PDT: '-07:00',
    CET: '+01:00',
    CEST: '+02:00',
    JST: '+09:00',
  }),
);
/** With a name after it, unlike the address of a day's archive. */
const IN_ADDRESS = /\/((?:19|20)\d\d([/-])\d\d\2\d\d)[/-](?!page\/|index\b)[^/?#]{0,200}\p{L}/u;

export function publishedOf(
  url: string,
  statements: Statements,
  snippets: () => Snippet[],
  language?: string,
): string | undefined {
  const { works, pages, isCatalogue, isArticle } = statements;
  const stated = (texts: string[]): string | undefined =>
    fullestOf(texts.slice(0, 10).flatMap((text) => statedDate(text, language) ?? []));
  const declared = stated([
    ...statements.texts(works, 'datePublished'),
    ...statements.meta('article:published_time'),
    ...statements.metaLike(META),
    ...statements.texts(works, 'dateCreated'),
    ...(isCatalogue ? [] : statements.texts(pages, 'datePublished')),
  ]);
  if (declared && declared.length >= 10) return declared;
  const shown = shownDates(snippets(), isArticle, language);
  if (declared) return shown.published?.startsWith(declared) ? shown.published : declared;
  return (
    shown.published ??
    stated(statements.metaLike(VAGUE_META).filter((text) => text.length > 4)) ??
    stated([url, ...statements.meta('og:url')].flatMap((one) => IN_ADDRESS.exec(one)?.[1] ?? [])) ??
    shown.updated
  );
}

/** The first, or another that says the same with the time of day or with the publisher's own offset. */
function fullestOf([first, ...others]: string[]): string | undefined {
  if (!first?.includes('T')) return others.find((other) => other.startsWith(first!)) ?? first;
  const isLocal = (date: string): boolean => /T.*[+-](?!00:00)/.test(date);
  if (!/(Z|\+00:00)$/.test(first)) return first;
  return others.find((other) => isLocal(other) && Date.parse(other) === Date.parse(first)) ?? first;
}

/** `updated` is that of a byline which gives the day of the last change. */
function shownDates(
  snippets: Snippet[],
  isArticle: boolean,
  language?: string,
): { published?: string; updated?: string } {
  let best: { date: string; score: number } | undefined;
  let updated: string | undefined;
  for (const [at, { marks, place, isUnderHeadline }] of snippets.entries()) {
    const written = dateAt(snippets, at, language);
    if (!written) continue;
    const { date, lead, isInSentence } = written;
    const previous = snippets.slice(Math.max(0, at - 2), at).findLast((one) => one.text)?.text ?? '';
    const label = `${previous.length < 40 && !/\d{4}/.test(previous) ? previous : ''} ${lead}`;
    if (OTHER_DAY.test(label) && !(marks & Mark.declared)) continue;
    const isCalled = PUBLISHED.test(label) && !MODIFIED.test(lead);
    if (!isCalled && (MODIFIED.test(label) || (marks & Mark.modified && !(marks & Mark.published)))) {
      if (place === 'top' && (isUnderHeadline || isArticle || marks & Mark.author) && !isInSentence) updated ??= date;
      continue;
    }
    const isNamed = isCalled || (marks & Mark.published) !== 0;
    const isCredible = {
      top: isCalled || marks & (Mark.date | Mark.details | Mark.author) || !isInSentence,
      within: marks & Mark.declared || (isArticle && isNamed),
      end: isNamed || (isArticle && marks & Mark.date),
    }[place];
    const score = (place === 'top' ? 3 : 0) + (isNamed ? 1 : 0);
    if (isCredible && score > (best?.score ?? -1)) best = { date, score };
  }
  return { published: best?.date, updated };
}

/** The date that begins in a snippet, and the words before it. */
function dateAt(
  snippets: Snippet[],
  at: number,
  language?: string,
): { date: string; lead: string; isInSentence: boolean } | undefined {
  const { text, value, marks } = snippets[at]!;
  if (marks & Mark.picture || text.length > MAX_SNIPPET_LENGTH) return undefined;
  if (value) {
    const date = value.length > 4 ? statedDate(value, language) : undefined;
    const lead = snippets[at + 1]?.text.split(/\d/, 1)[0] ?? '';
    return date ? { date, lead: lead.length < 40 ? lead : '', isInSentence: false } : undefined;
  }
  // The day, the month and the year may each have an element.
  const isPart = text.length <= 12 && !/\d{4}/.test(text);
  const joined = isPart
    ? snippets
        .slice(at, at + 3)
        .map((one) => one.text.slice(0, 12))
        .join(' ')
    : text;
  if (!/\d{4}/.test(joined)) return undefined;
  // The day of an update may come first.
  const called = joined.slice(Math.max(0, joined.search(PUBLISHED)));
  const whole = MODIFIED.test(joined) && /\d{4}/.test(called) ? called : joined;
  const found = writtenDate(whole, language);
  if (found) {
    const [lead, rest] = [whole.slice(0, found.start), whole.slice(found.end)];
    return found.start < text.length
      ? { date: found.date, lead, isInSentence: SENTENCE.test(`${lead} ${rest}`) }
      : undefined;
  }
  const [, lead, month] = /^([^\d]{1,25}[ :])(\p{L}+,? \d{4})$/u.exec(text) ?? [];
  const date = lead && PUBLISHED.test(lead) && statedDate(month!, language);
  return date ? { date, lead, isInSentence: false } : undefined;
}

/** A value that is a date and nothing else, which may also be a bare year or month, or Unix time. */
function statedDate(text: string, language?: string): string | undefined {
  if (/^1\d{9}(\d{3})?$/.test(text))
    return new Date(Number(text.slice(0, 10)) * 1000).toISOString().replace('.000', '');
  const usual = text
    .replace(/^(\d{4})(\d\d)(\d\d)(?=$|T)/, '$1-$2-$3')
    // As Java and the date command write it, with the year last.
    .replace(/^\w{3} (\w{3} \d\d?) (\d\d:\d\d.*) (\d{4})$/, '$1 $3 $2');
  const full = writtenDate(usual, language);
  if (full) return full.date;
  const [, name, year, number] = /^(?:(\p{L}+)\.?,? )?((?:1[5-9]|20)\d\d)(?:[-/](0?[1-9]|1[0-2]))?$/u.exec(text) ?? [];
  const month = name ? monthOf(name, language) : number;
  return month ? `${year}-${twoDigits(month)}` : name ? undefined : year;
}

function writtenDate(text: string, language?: string): { date: string; start: number; end: number } | undefined {
  const found = findDate(text, { language });
  if (!found) return undefined;
  const { readings, start, end } = found;
  const order = readings.length < 2 ? 'dmy' : orderIn(language ?? '');
  const day = order && readings[order === 'dmy' ? 0 : 1];
  // A template with no date to show gives the year 1 or the start of Unix time.
  if (!day || !/^(1[5-9]|20)/.test(day) || day === '1970-01-01' || day === '1969-12-31') return undefined;
  return { date: day + timeIn(text.slice(end)), start, end };
}

/** English without a country settles nothing. */
const orderIn = cached((language): DateOrder | '' => {
  if (/^(en)?$/.test(language) || Intl.DateTimeFormat.supportedLocalesOf(language).length === 0) return '';
  const [first] = new Intl.DateTimeFormat(language, { timeZone: 'UTC' }).formatToParts(0);
  return first?.type === 'day' ? 'dmy' : first?.type === 'month' ? 'mdy' : '';
});

/** The time that follows a date, with its offset if it has one. */
function timeIn(text: string): string {
  const [whole, hours, minutes, seconds = '00', half, offset, offsetMinutes = '00', zone = ''] = TIME.exec(text) ?? [];
  if (!whole) return '';
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  if (hour > 23 || [minutes, seconds, offsetMinutes].some((part) => Number(part) > 59) || Math.abs(Number(offset)) > 14)
    return '';
  return `T${twoDigits(hour)}:${minutes}:${seconds}${offset ? `${offset}:${offsetMinutes}` : (ZONES.get(zone.toUpperCase()) ?? '')}`;
}

const twoDigits = (number: number | string): string => String(number).padStart(2, '0');
