/** An integer that a number cannot hold exactly is a bigint. `__proto__` is a field like any other. */
export type Exact = null | boolean | number | bigint | string | Exact[] | ExactObject;

export interface ExactObject {
  [name: string]: Exact;
}

/** Sixteen digits where a value can begin. A match inside a string only costs time. */
const MAY_HOLD_BIG_INTEGER = /(?:^|[:,[\s])-?\d{16}/;
const ESCAPE_QUOTE_OR_LONG_INTEGER = /\\.|"|(?<![\d.e+-])-?\d{16,}(?![\d.e])/gi;

/**
 * As JSON.parse, but an integer beyond 2^53 comes back as a bigint. Such integers pass through JSON.parse as marked
 * strings, since a parser written in JavaScript takes many times the time and memory on long texts.
 */
export function parseExact(json: string): Exact {
  if (!MAY_HOLD_BIG_INTEGER.test(json)) return JSON.parse(json) as Exact;
  const mark = crypto.randomUUID();
  let inString = false;
  const marked = json.replaceAll(ESCAPE_QUOTE_OR_LONG_INTEGER, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' || Number.isSafeInteger(Number(token)) ? token : `"${mark}${token}"`;
  });
  return JSON.parse(marked, (_name, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  ) as Exact;
}

/** The reverse of `parseExact`. */
export function stringifyExact(value: Exact): string {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return `[${value.map(stringifyExact).join(',')}]`;
  return isExactObject(value) ? stringifyFields(Object.entries(value)) : JSON.stringify(value);
}

/** An object with its fields in this order, even those whose names are numbers. */
export function stringifyFields(fields: readonly (readonly [string, Exact])[]): string {
  return `{${fields.map(([name, value]) => `${JSON.stringify(name)}:${stringifyExact(value)}`).join(',')}}`;
}

/** The same text for equal values, whatever the order of their fields. */
export function canonical(value: Exact): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isExactObject(value)) return stringifyExact(value);
  const names = Object.keys(value).sort();
  return stringifyFields(names.map((name) => [name, canonical(value[name]!)]));
}

export function isExactObject(value: Exact | undefined): value is ExactObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
