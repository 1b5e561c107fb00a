import { hash } from 'node:crypto';
import { isPlainObject } from '../spider/checks.ts';
import { syntaxOf } from '../spider/content-type.ts';
import type { LinkRules } from '../spider/context.ts';
import type { Callback, Output } from '../spider/definition.ts';
import type { RequestOptions, AnyCallbacks } from '../spider/request-options.ts';
import type { Request } from '../spider/request.ts';
import { isMissing } from './clean.ts';
import { entriesIn, select, targetIn, wholePage, type AnyPage, type Entry } from './entries.ts';
import { fieldReader, type Fields } from './fields.ts';
import { patternOf } from './pattern.ts';
import type { LinkRuleData, Pagination, StepData } from './schema.ts';

/** A request's data: its seed's other columns, and what the steps pass on under names that no column has. */
interface Luggage extends Fields {
  /** The fields that the steps before this one found. */
  '@item'?: Fields;
  /** Which page of its list this is, and digests of the first and of the one before. */
  '@page'?: number;
  '@seen'?: string[];
}

/** The options of a request that is meant for a step. */
export type Route = (step: string, data: Luggage) => RequestOptions<AnyCallbacks>;

/** Whether a crawl is sure to drop this link, as being off its site. */
export type IsOutside = (link: string, from: string) => boolean;

export function callbackFor(name: string, step: StepData, route: Route, isOutside: IsOutside): Callback {
  const readFields = fieldReader(step.fields);
  const next: Pagination | undefined = typeof step.next === 'string' ? { link: step.next } : step.next;
  const followLinks = linkFollower(name, step.links ?? [], route);

  function* readEntry(entry: Entry, columns: Fields, earlier: Fields | undefined): Iterable<Output> {
    const { page } = entry;
    const read = readFields(entry);
    if (!read) return;
    const item = merged(earlier ?? {}, read.fields);
    const { detail } = step;
    const links = detail
      ? page.follow(targetIn(entry, detail.link), route(detail.step, { ...columns, '@item': item }))
      : [];
    // The item travels with the request, and would be lost with one that is dropped, as that for "#" is.
    const request = links.find(({ url }) => url !== page.url && !isOutside(url, page.url));
    // A list's heading row has nothing in it, while a bare detail page must not cost the item what its list gave.
    const isWorthKeeping = step.each === undefined && earlier ? true : !read.isBlank && Object.keys(item).length > 0;
    if (request) yield request;
    else if (isWorthKeeping) yield { ...item, ...columns, ...item };
    if (step.pictures === true) yield* page.download(entry.selection ?? page.images());
    else if (step.pictures) yield* page.download(targetIn(entry, step.pictures));
  }

  return function* (page) {
    const luggage: Luggage = isPlainObject(page.data) ? page.data : {};
    const { '@item': earlier, '@page': number = 1, '@seen': seen = [], ...columns } = luggage;
    const whole = wholePage(page);
    const entries = entriesIn(whole, step.each);
    const digest = next?.parameter ? digestOf(entries) : undefined;
    // Many sites answer a number past the end with the last page again, or the first.
    if (digest && seen.includes(digest)) return;
    for (const entry of entries) yield* readEntry(entry, columns, earlier);

    if (next && number < (next.maxPages ?? Infinity)) {
      const digests = digest ? [seen[0] ?? digest, digest] : undefined;
      const options = route(name, { ...columns, '@item': earlier, '@page': number + 1, '@seen': digests });
      if (next.link) yield* page.follow(targetIn(whole, next.link), options);
      else if (entries.length > 0) yield page.request(nextNumbered(page.url, next), options);
    }
    yield* followLinks(whole, columns);
  };
}

function merged(earlier: Fields, later: Fields): Fields {
  const news = Object.entries(later).filter(([name, value]) => !isMissing(value) || !Object.hasOwn(earlier, name));
  return { ...earlier, ...Object.fromEntries(news) };
}

function digestOf(entries: Entry[]): string {
  const contents = entries.map((entry) =>
    entry.selection
      ? [entry.selection.text(), entry.selection.css('::attr(href), ::attr(src)').getAll()]
      : entry.json(),
  );
  return hash('sha256', JSON.stringify(contents), 'base64url').slice(0, 16);
}

function nextNumbered(current: string, { parameter, first = 1, by = 1 }: Pagination): string {
  const url = new URL(current);
  const number = Number.parseInt(url.searchParams.get(parameter!) ?? '', 10);
  url.searchParams.set(parameter!, String((Number.isNaN(number) ? first : number) + by));
  return url.href;
}

function linkFollower(
  name: string,
  written: LinkRuleData[],
  route: Route,
): (whole: Entry, columns: Fields) => Request[] {
  const patterns = (given?: string | string[]): LinkRules['allow'] =>
    given === undefined ? undefined : [given].flat().map((pattern) => patternOf(pattern));
  const rules = written.map(({ within, allow, deny, text, step = name }) => ({
    step,
    within,
    tests: { allow: patterns(allow), deny: patterns(deny), text: patterns(text) },
  }));
  return (whole, columns) => {
    const page: AnyPage = whole.page;
    if (!syntaxOf(page)) return [];
    const taken = new Set<string>();
    return rules.flatMap(({ step, within, tests }) => {
      const links = page.links({ ...tests, within: within && select(whole, within) });
      const fresh = links.filter(({ url }) => !taken.has(url));
      for (const { url } of fresh) taken.add(url);
      return page.follow(fresh, route(step, columns));
    });
  };
}
