import { parse } from 'lossless-json';

/** An integer that a number cannot hold exactly is a bigint. `__proto__` is a field like any other. */
export type Exact = null | boolean | number | bigint | string | Exact[] | ExactObject;

export interface ExactObject {
  [name: string]: Exact;
}

/** Sixteen digits where a value can begin. A match inside a string only costs time. */
const MAY_HOLD_BIG_INTEGER = /(?:^|[:,[\s])-?\d{16}/;

/** As JSON.parse, but an integer beyond 2^53 comes back as a bigint. */
export function parseExact(json: string): Exact {
  return (MAY_HOLD_BIG_INTEGER.test(json) ? parse(json, null, exactNumber) : JSON.parse(json)) as Exact;
}

function exactNumber(digits: string): number | bigint {
  const number = Number(digits);
  return Number.isSafeInteger(number) || /[.e]/i.test(digits) ? number : BigInt(digits);
}

/** The reverse of `parseExact`. The library's own would take any object with an `isLosslessNumber` field for a number. */
export function stringifyExact(value: Exact): string {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return `[${value.map(stringifyExact).join(',')}]`;
  return isExactObject(value) ? stringifyFields(Object.entries(value)) : JSON.stringify(value);
}

/** An object with its fields in this order, even those whose names are numbers. */
export function stringifyFields(fields: readonly (readonly [string, Exact])[]): string {
  return `{${fields.map(([name, value]) => `${JSON.stringify(name)}:${stringifyExact(value)}`).join(',')}}`;
}

export function isExactObject(value: Exact | undefined): value is ExactObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
