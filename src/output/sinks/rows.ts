import type { StoredItem } from '../../engine/parts.ts';
import { fieldName, parseExact, Unfit, type Exact } from './exact-json.ts';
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
    const identity = fields.length === 0 ? id : keyOf(parseExact(json), fields);
    const time = new Date(fetchedAt).toISOString();
    return { id: mark + digest([spider, crawl, identity], 32), version: `${time} ${id}`, url, fetchedAt: time, json };
  };
}

function keyOf(item: Exact, fields: readonly string[]): string[] {
  return fields.map((field) => {
    const value = lookUp(item, field);
    if (value === undefined) throw new Unfit(`The item lacks the key field ${fieldName([field])}.`);
    if (value === null || value === '') throw new Unfit(`The key field ${fieldName([field])} is empty.`);
    return canonical(value);
  });
}

/** A field with that very name, or else one reached through the dots in it. */
function lookUp(item: Exact, field: string): Exact | undefined {
  const step = (value: Exact | undefined, name: string): Exact | undefined =>
    value instanceof Map ? value.get(name) : undefined;
  const own = step(item, field);
  return own === undefined ? field.split('.').reduce(step, item) : own;
}

function canonical(value: Exact): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!(value instanceof Map)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const fields = [...value].map(([name, entry]) => `${JSON.stringify(name)}:${canonical(entry)}`);
  return `{${fields.sort().join()}}`;
}
