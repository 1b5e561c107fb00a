// The date of publication is the one that the page states for programs, or else the one in its byline or its address.
import { findDate, monthOf, type DateOrder } from '../../../util/text/dates.ts';
import type { Document } from '../document.ts';
import { cached } from '../select/cache.ts';
import { attributeOf, elementsNamed, stringValue } from '../tree/node.ts';
import { MAX_SNIPPET_LENGTH, type Snippet } from './byline.ts';
import { Mark } from './marks.ts';
import type { Statements } from './statements.ts';

const META =
  /publish(ed)?([-_:.]?(time|date|at|on))?$|pub(lication)?[-_]?date$|^citation_(online_)?date$|^dc\.(date\.)?(issued|publication)$|(^|[-_:.]|date)(created|posted)$|(post|article|creat(e|ion))[-_]?date(_original)?$|^p(date|time)$/;
/** These may as well hold the day of the last change. */
const VAGUE_META = /^(\w+[.:])?(display|release|doc|reg)?[-_]?date$/;
const PUBLISHED =
  /\b(publi[sceé]\w*|posted|created|written|asked|submitted|started|veröffentlicht|erstellt|pubblicato|gepubliceerd|geplaatst)|опубликован|发布|公開|投稿/iu;
const MODIFIED =
  /\b(update|modifi|edited|revised|reviewed|aktualisiert|geändert|mise? à jour|actualiza|atualiza|aggiorna|bijgewerkt)|обновлен|更新/iu;
const OTHER_DAY =
  /\b(join(ed)?|registered|since|until|expires?|ends|deadline|starts|due|effective|as of|born|today|copyright|accessed|retrieved|active|(?<!immediate )released?|events?|deliver\w*|arrives|when|last (post|reply))\b|©/i;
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
const IN_ADDRESS = /\/((?:19|20)\d\d)([/-])(\d\d?|[a-z]{3})\2(\d\d?)[/_-](?!page\/|index\b)[^/?#]{0,200}[a-z%]/i;
/** Other pages than articles have numbers that only look like these. */
const IN_ARTICLE_ADDRESS = /[/_-](199\d|20[0-3]\d)(-?)(\d\d)\2(\d\d)(?:[/_-]\w|(?<=[a-z]-[\d-]{10})(?:\/|\.html)?$)/;
/** Opens a press release or a news story: "LONDON, 4 March 2026 (Wire) - ". */
const DATELINE = /^[^\d]{0,50}\d[^\d]{1,15}\d{4}(?=\)? ?(--|[–—]|- |\/\w+\/|\([A-Z]))/;
const SHORT_YEAR =
  /^(\D{0,30}(?:\d\d?([/.-])\d\d?\2|\d\d?[ -][a-z]{3,9}[ -]'?|[a-z]{3,9}\.? \d\d?(?:, '?| ')))([0-3]\d)(?![\d:./-])/i;
/** In the state that a framework writes into a script, where the quotes may be escaped. */
const IN_SCRIPT =
  /"(?:date_?published|(?:first_?)?publish(?:ed)?_?(?:date|at|on|time)|pub(?:lication)?_?date)\\?": ?\\?"([^"\\]{8,40})/gi;
const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];

export function publishedOf(
  document: Document,
  statements: Statements,
  snippets: () => Snippet[],
  pageLanguage?: string,
): string | undefined {
  const { works, pages, isCatalogue, isArticle } = statements;
  // In English, the country settles the order of day and month.
  const locale = pageLanguage === 'en' ? /^en[-_]([A-Z]{2})$/.exec(statements.meta('og:locale')[0] ?? '') : null;
  const language = locale ? `en-${locale[1]}` : pageLanguage;
  const stated = (texts: string[]): string | undefined =>
    bestOf([...new Set(texts)].slice(0, 10).flatMap((text) => statedDate(text, language) ?? []));
  const declared = stated([
    ...statements.texts(works, 'datePublished'),
    ...statements.meta('article:published_time'),
    ...statements.metaLike(META),
    ...statements.texts(works, 'dateCreated'),
    ...statements.texts(works, 'datePosted'),
    ...(isCatalogue ? [] : statements.texts(pages, 'datePublished')),
  ]);
  const inAddress = (): string | undefined =>
    stated(
      [document.response.url, ...statements.addresses].flatMap((address) => dayIn(address, isArticle && !isCatalogue)),
    );
  if (declared && declared.length >= 10) {
    // Some site builders give the time of their last build as both the first and the last change.
    const changed = stated(statements.texts([...works, ...pages], 'dateModified')) ?? '';
    const isStamp = declared.includes('T') && Math.abs(Date.parse(changed) - Date.parse(declared)) < MINUTE_MS;
    const shown = isStamp ? shownDates(snippets(), isArticle, language).published : undefined;
    return shown?.length === 10 && shown < declared.slice(0, 10) ? shown : inOwnZone(declared, document, inAddress);
  }
  const shown = shownDates(snippets(), isArticle, language);
  if (declared) return shown.published?.startsWith(declared) ? shown.published : declared;
  return (
    shown.published ??
    stated(statements.metaLike(VAGUE_META).filter((text) => text.length > 4)) ??
    inAddress() ??
    (isCatalogue ? undefined : stated(statements.otherWorksDates)) ??
    (isArticle && !isCatalogue ? stated(datesInScripts(document)) : undefined) ??
    shown.updated
  );
}

function dayIn(address: string, isArticle: boolean): string[] {
  const path = address.split(/[?#]/, 1)[0]!;
  const [, year, , month, day] = IN_ADDRESS.exec(path) ?? (isArticle ? IN_ARTICLE_ADDRESS.exec(path) : null) ?? [];
  return year ? [`${year}-${month}-${day}`] : [];
}

/** None if they disagree, since some are then those of other pages. */
function datesInScripts({ root }: Document): string[] {
  const dates = elementsNamed(root, 'script')
    .filter((script) => !/ld\+json/i.test(attributeOf(script, 'type') ?? ''))
    .flatMap((script) => Array.from(stringValue(script).matchAll(IN_SCRIPT), (match) => match[1]!));
  return dates.every((date) => date.slice(0, 10) === dates[0]!.slice(0, 10)) ? dates : [];
}

/** Programs are often told the time in UTC, where it may be another day than for the publisher. */
function inOwnZone(date: string, { root }: Document, inAddress: () => string | undefined): string {
  if (!IN_UTC.test(date)) return date;
  const moment = Date.parse(date);
  for (const time of elementsNamed(root, 'time').slice(0, 10)) {
    const value = attributeOf(time, 'datetime') ?? '';
    const local = Date.parse(value) === moment && statedDate(value);
    if (local && hasOffset(local)) return local;
  }
  const day = inAddress();
  if (!day || date.startsWith(day)) return date;
  // Time zones reach from 12 hours behind UTC to 14 ahead.
  const hours = (moment - Date.parse(day)) / HOUR_MS;
  return hours >= -14 && hours < 24 + 12 ? day : date;
}

const IN_UTC = /(Z|\+00:00)$/;
const hasOffset = (date: string): boolean => /T.*[+-](?!00:00)/.test(date);

/**
 * The first, unless another is days earlier, since a page is published only once. Another may also say the same with the
 * time of day or with the publisher's own offset.
 */
function bestOf(dates: string[]): string | undefined {
  if (dates.length < 2) return dates[0];
  const dayOf = (date: string): number => Date.parse(date.slice(0, 10));
  const first = dates.find((date) => date.length >= 10 && dayOf(date) < dayOf(dates[0]!) - 24 * HOUR_MS) ?? dates[0]!;
  if (!first.includes('T')) return dates.find((other) => other !== first && other.startsWith(first)) ?? first;
  if (!IN_UTC.test(first)) return first;
  return dates.find((other) => hasOffset(other) && Date.parse(other) === Date.parse(first)) ?? first;
}

/** `updated` is that of a byline which gives the day of the last change. */
function shownDates(
  snippets: Snippet[],
  isArticle: boolean,
  language?: string,
): { published?: string; updated?: string } {
  let best: { date: string; score: number } | undefined;
  let updated: string | undefined;
  for (let at = 0; at < snippets.length; at++) {
    const { marks, place, isUnderHeadline } = snippets[at]!;
    if (place === 'within' && !isArticle && !(marks & Mark.declared)) continue;
    if (place !== 'top' && best && best.score >= 3) break;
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
  const { value, marks, place } = snippets[at]!;
  let { text } = snippets[at]!;
  if (place === 'top' && text.length > 60) text = DATELINE.exec(text)?.[0] ?? text;
  // Elsewhere, 1.2.26 may be a version.
  if (marks & (Mark.date | Mark.published) && !/\d{4}/.test(text))
    text = text.replace(SHORT_YEAR, (_, lead: string, _mark, year: string) => `${lead.replace("'", '')}20${year}`);
  if (marks & Mark.picture || text.length > MAX_SNIPPET_LENGTH) return undefined;
  if (value) {
    const date = value.length > 4 ? statedDate(value, language) : undefined;
    const lead = snippets[at + 1]?.text.split(/\d/, 1)[0] ?? '';
    return date ? { date, lead: lead.length < 40 ? lead : '', isInSentence: false } : undefined;
  }
  // The day, the month and the year may each have an element.
  const isPart = text.length <= 12 && !/\d{4}/.test(text);
  let joined = text;
  for (let next = at + 1; isPart && next < Math.min(at + 3, snippets.length); next++)
    joined += ` ${snippets[next]!.text.slice(0, 12)}`;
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
  if (language === 'en-US') return 'mdy';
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
