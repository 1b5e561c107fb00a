import { randomUUID } from 'node:crypto';
import { isTypedArray } from 'node:util/types';

/** JSON would turn one of an item's values into another without a word. */
export class Unstorable extends Error {}

/** JSON.stringify cannot write a bigint, so it writes marked text, and the marks and quotes are then taken off. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

export function itemJson(item: unknown): string | undefined {
  let hasBigInt = false;
  const json = JSON.stringify(item, function (this: Record<string, unknown>, field, value: unknown) {
    if (typeof value === 'string') return value;
    if (typeof value !== 'bigint') return withoutLoss(this, field, value);
    hasBigInt = true;
    return MARK + value;
  }) as string | undefined;
  return hasBigInt ? json!.replaceAll(MARKED, '$1') : json;
}

function withoutLoss(holder: Record<string, unknown>, field: string, value: unknown): unknown {
  const refuse = (what: string): never => {
    throw new Unstorable(`${field ? `"${field}"` : 'It'} is ${what}, which JSON cannot hold.`);
  };
  if (typeof value === 'number') return Number.isFinite(value) ? value : refuse(String(value));
  if (typeof value === 'function' || typeof value === 'symbol') refuse(`a ${typeof value}`);
  if (value === null && holder[field] instanceof Date) refuse('an invalid date');
  if (typeof value !== 'object') return value;
  if (value instanceof Promise) throw new Error(`"${field}" is a promise. Add await.`);
  if (value instanceof RegExp) refuse('a regular expression');
  if (value instanceof Error) refuse('an error');
  if (value === null || !(Symbol.toStringTag in value)) return value;
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return objectOf(value) ?? refuse('a Map whose keys are not distinct as text');
  if (isTypedArray(value)) return [...value];
  // Iterators, Headers, buffers and their like keep what they hold where JSON does not look.
  return Object.keys(value).length > 0 ? value : refuse(`of the type ${String(value[Symbol.toStringTag])}`);
}

function objectOf(map: Map<unknown, unknown>): object | undefined {
  if ([...map.keys()].some((key) => Object(key) === key)) return undefined;
  const object = Object.fromEntries(map) as object;
  return Object.keys(object).length === map.size ? object : undefined;
}
