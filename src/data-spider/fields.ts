import { eachUsable, linksOfTarget } from '../spider/links.ts';
import { insideOf } from '../spider/page.ts';
import type { Selection } from '../spider/select/types.ts';
import { cleanerFor, isMissing } from './clean.ts';
import { languageOf, select, valuesAt, valuesIn, type AnyPage, type Entry } from './entries.ts';
import type { FieldData, StepData } from './schema.ts';

export type Fields = Record<string, unknown>;

/** Reads an entry's fields, with null for each that it lacks. Undefined if a required one is among those. */
export type FieldReader = (entry: Entry) => { fields: Fields; isBlank: boolean } | undefined;

export function fieldReader(written: StepData['fields'] = {}): FieldReader {
  const fields = Object.entries(written).map(([name, given]) => {
    const field: FieldData = typeof given === 'string' ? { select: given } : given;
    const isSought = field.value === undefined && field.page === undefined;
    return { name, field, isSought, cleaners: [field.clean ?? []].flat().map(cleanerFor) };
  });
  return (entry) => {
    const values: [string, unknown][] = [];
    let isBlank = fields.some(({ isSought }) => isSought);
    for (const { name, field, isSought, cleaners } of fields) {
      const found = valuesOf(entry, field);
      const value = cleaners.reduce<unknown>((dirty, clean) => clean(dirty, entry.page), field.all ? found : found[0]);
      if (!isMissing(value)) isBlank &&= !isSought;
      else if (field.required) return undefined;
      values.push([name, isMissing(value) ? (field.default ?? (Array.isArray(value) ? [] : null)) : value]);
    }
    return { fields: Object.fromEntries(values), isBlank };
  };
}

function valuesOf(entry: Entry, field: FieldData): unknown[] {
  const { page } = entry;
  if (field.value !== undefined) return [field.value];
  if (field.page) return [page[field.page]];
  const json = jsonValuesOf(entry, field);
  const isAddress = field.take === 'link' || field.take === 'picture';
  if (json) return isAddress ? json.flatMap((value) => page.resolve(value as string) ?? []) : json;

  const values: unknown[] = [];
  for (const match of select(entry, field.select)) {
    values.push(...taken(page, match, field).filter((value) => !isMissing(value)));
    if (values.length > 0 && !field.all) break;
  }
  return values;
}

function jsonValuesOf(entry: Entry, { jsonLd, select: selector }: FieldData): unknown[] | undefined {
  if (jsonLd) {
    const [type, ...path] = jsonLd.split('.');
    return valuesAt(entry.page.jsonLd(type), path.join('.'));
  }
  return selector && languageOf(selector) === 'json' ? valuesIn(entry, selector) : undefined;
}

function taken(page: AnyPage, match: Selection, { take = 'text', attribute }: FieldData): unknown[] {
  if (attribute) return [match.attr(attribute)];
  switch (take) {
    case 'text':
      return [match.text()];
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
