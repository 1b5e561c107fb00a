import { messageOf } from '../../util/errors.ts';
import { metadataOf } from '../html/content/index.ts';
import { Matches } from '../html/select/selection.ts';
import type { Selection } from '../html/select/types.ts';
import type { Node } from '../html/tree/node.ts';
import { eachUsable, linksOfTarget } from '../links/follow.ts';
import { createPage, insideOf } from '../page.ts';
import { cleanerFor, isMissing } from './clean.ts';
import { languageOf, selectIn, valuesAt, valuesIn, type AnyPage, type ItemSource } from './entries.ts';
import type { FieldData, PagePart, StepData } from './schema.ts';
import { currentMatches, shownTextOf, type Figure } from './shown-text.ts';

export type Fields = Record<string, unknown>;

/** What an entry holds. */
export interface Reading {
  /** With null for each that it lacks. */
  fields: Fields;
  /** Those that have no value, or only their default. */
  empty: string[];
  /** How many fields are looked for on the page, and how many of those have a value. */
  sought: number;
  found: number;
  /** The first required field that has no value. */
  lacking?: string;
  /** By field, why a value that is there could not be had. */
  faults: [field: string, why: string][];
}

export function fieldReader(written: StepData['fields'] = {}): (entry: ItemSource) => Reading {
  const fields = Object.entries(written).map(([name, given]) => {
    const field: FieldData = typeof given === 'string' ? { select: given } : given;
    const isSought = field.value === undefined && field.page === undefined;
    const cleaners = [field.clean ?? []].flat().map((step) => cleanerFor(step, field.default !== undefined));
    return { name, field, isSought, cleaners, figure: figureOf(field) };
  });
  const sought = fields.filter(({ isSought }) => isSought).length;
  return (entry) => {
    const reading: Reading = { fields: {}, empty: [], sought, found: 0, faults: [] };
    const values: [string, unknown][] = [];
    const errors: unknown[] = [];
    for (const { name, field, isSought, cleaners, figure } of fields) {
      const complain = (why: string): undefined => void reading.faults.push([name, why]);
      let matches: unknown[] = [];
      try {
        matches = valuesOf(entry, field, figure);
      } catch (error) {
        errors.push(error);
        complain(messageOf(error));
      }
      const dirty = field.all ? matches : matches[0];
      const value = cleaners.reduce((before, clean) => clean(before, entry.page, complain), dirty);
      if (isMissing(value)) reading.empty.push(name);
      else if (isSought) reading.found++;
      if (isMissing(value) && field.required) reading.lacking ??= name;
      values.push([name, isMissing(value) ? (field.default ?? (Array.isArray(value) ? [] : null)) : value]);
    }
    // A page of which nothing can be read, such as a notice in place of JSON, has failed.
    if (entry.isWholePage && errors.length > 0 && reading.found === 0) throw errors[0];
    return { ...reading, fields: Object.fromEntries(values) };
  };
}

function figureOf({ clean = [] }: FieldData): Figure | undefined {
  let hasPattern = false;
  for (const step of [clean].flat()) {
    if (step === 'number') return { isAmount: !hasPattern };
    if (step === 'date') return {};
    if (typeof step === 'string') continue;
    if (step.number) return { decimalMark: step.number, isAmount: !hasPattern };
    if (step.date) return {};
    hasPattern ||= step.remove === undefined;
  }
  return undefined;
}

function valuesOf(entry: ItemSource, field: FieldData, figure?: Figure): unknown[] {
  const { page } = entry;
  if (field.value !== undefined) return [field.value];
  if (field.page) return [partOf(page, field.page)];
  const json = jsonValuesOf(entry, field);
  if (json) return field.take ? json.flatMap((value) => takenFromJson(page, value, field)) : json;

  const found = selectIn(entry, field.select);
  const matches = Matches.of(found as Matches);
  const top = entry.selection && (Matches.of(entry.selection as Matches)[0] as Node);
  const isText = (field.take ?? 'text') === 'text';
  const values: unknown[] = [];
  for (const at of isText ? currentMatches(matches, top, figure) : matches.keys()) {
    values.push(...taken(page, found.at(at), field, figure).filter((value) => !isMissing(value)));
    if (values.length > 0 && !field.all) break;
  }
  return values;
}

function partOf(page: AnyPage, part: PagePart): string | null {
  if (part === 'url' || part === 'title') return page[part];
  return part === 'markdown' ? page.markdown() : metadataOf(insideOf(page).document)[part];
}

function jsonValuesOf(entry: ItemSource, { jsonLd, select: selector }: FieldData): unknown[] | undefined {
  if (jsonLd) {
    const [type, ...path] = jsonLd.split('.');
    return valuesAt(entry.page.jsonLd(type), path.join('.'));
  }
  return selector && languageOf(selector) === 'json' ? valuesIn(entry, selector) : undefined;
}

/** A string may hold HTML. It is read as such only if the field says what to take from it. */
function takenFromJson(page: AnyPage, value: unknown, field: FieldData): unknown[] {
  const isAddress = field.take === 'link' || field.take === 'picture';
  if (typeof value !== 'string') return isAddress ? [] : [value];
  if (field.take === 'html') return [value];
  if (isAddress && !/<[a-z]/i.test(value)) return [page.resolve(value)].filter((url) => url !== undefined);
  const { document, request } = insideOf(page);
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  const response = { url: document.base, status: 200, headers, setCookies: [], body: Buffer.from(`<body>${value}`) };
  const inner = createPage({ request: { url: request.url }, response, depth: 0, context: page });
  return taken(inner, inner.css('body'), field).filter((one) => !isMissing(one));
}

function taken(page: AnyPage, match: Selection, { take = 'text', attribute }: FieldData, figure?: Figure): unknown[] {
  if (attribute) return [match.attr(attribute)];
  switch (take) {
    case 'text': {
      const [node] = Matches.of(match as Matches);
      return [typeof node === 'object' ? shownTextOf(node, figure) : match.text()];
    }
    case 'html':
      return [match.get()];
    case 'markdown':
      return [match.markdown()];
    case 'picture':
      return page.download(match).flatMap(({ url, download }) => (download?.picture ? url : []));
    case 'link': {
      // Not by follow(), which leaves out the links that a crawl may not take.
      const { document } = insideOf(page);
      const urls: string[] = [];
      eachUsable(document, linksOfTarget(document, match), (url) => urls.push(url));
      return urls;
    }
  }
}
