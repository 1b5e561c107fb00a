import type { StoredItem } from '../../engine/parts.ts';
import { canonical, type Exact } from '../../json/exact.ts';
import { valueAt } from '../../json/paths.ts';
import { Unfit } from '../unfit.ts';
import { fieldName, parseItem } from './values.ts';
import type { Row } from './store.ts';
import { digest } from './succession.ts';

/** Every id starts with a mark of the key's fields, by which rows written under another key are recognised. */
export function keyMark(key: readonly string[]): string {
  return digest(key.toSorted(), 6);
}

export function rowMaker(spider: string, crawl: string, key: readonly string[]): (item: StoredItem) => Row {
  const mark = keyMark(key);
  const fields = key.toSorted();
  return ({ id, json, url, fetchedAt }) => {
    const identity = fields.length === 0 ? id : keyOf(parseItem(json), fields);
    const time = new Date(fetchedAt).toISOString();
    return { id: mark + digest([spider, crawl, identity], 32), version: `${time} ${id}`, url, fetchedAt: time, json };
  };
}

function keyOf(item: Exact, fields: readonly string[]): string[] {
  return fields.map((field) => {
    const value = valueAt(item, field);
    if (value === undefined) throw new Unfit(`The item lacks the key field ${fieldName([field])}.`);
    if (value === null || value === '') throw new Unfit(`The key field ${fieldName([field])} is empty.`);
    return canonical(value);
  });
}
