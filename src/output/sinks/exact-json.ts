/** An integer too great for a double to hold exactly is a bigint. A Map keeps any name, and the order of all. */
export type Exact = null | boolean | number | bigint | string | Exact[] | Map<string, Exact>;

/** Why an item cannot be stored. */
export class Unfit extends Error {}

export const MAX_DEPTH = 500;

const SCALAR = /[^\s,\]}]+/y;
const BETWEEN = /[\s,:]*/y;

/** Reads text that is known to be sound JSON. */
export function parseExact(json: string, maxDepth = MAX_DEPTH): Exact {
  let at = 0;
  function take(pattern: RegExp): string {
    pattern.lastIndex = at;
    const text = pattern.exec(json)?.[0];
    if (text === undefined) throw new Unfit('The item is not JSON.');
    at += text.length;
    return text;
  }
  function closes(bracket: string): boolean {
    take(BETWEEN);
    return json[at] === bracket && ++at > 0;
  }
  function string(): string {
    const start = at++;
    while (at < json.length && json[at] !== '"') at += json[at] === '\\' ? 2 : 1;
    return JSON.parse(json.slice(start, ++at)) as string;
  }
  function value(depth: number): Exact {
    take(BETWEEN);
    const first = json[at];
    if (first === '"') return string();
    if (first !== '[' && first !== '{') {
      const text = take(SCALAR);
      return /^-?\d{16,}$/.test(text) && !Number.isSafeInteger(Number(text))
        ? BigInt(text)
        : (JSON.parse(text) as Exact);
    }
    if (depth > maxDepth) throw new Unfit(`The item is nested more than ${maxDepth} deep, which is the limit here.`);
    at++;
    if (first === '[') {
      const list = [];
      while (!closes(']')) list.push(value(depth + 1));
      return list;
    }
    const fields = new Map<string, Exact>();
    while (!closes('}')) fields.set(string(), value(depth + 1));
    return fields;
  }
  return value(1);
}

/** Calls back with every value in an item, containers too, and the names that lead to it. */
export function visit(
  value: Exact,
  callback: (value: Exact, path: readonly string[]) => void,
  path: string[] = [],
): void {
  callback(value, path);
  if (Array.isArray(value)) for (const entry of value) visit(entry, callback, path);
  if (!(value instanceof Map)) return;
  for (const [name, entry] of value) {
    path.push(name);
    visit(entry, callback, path);
    path.pop();
  }
}

export function fieldName(path: readonly string[]): string {
  return JSON.stringify(path.join('.').slice(0, 100));
}

/** Refuses half a surrogate pair, which has no UTF-8, and a NUL wherever this database cannot have one. */
export function checkText(item: Exact, database: string, noNul: { inNames?: true; inValues?: true }): void {
  visit(item, (value, path) => {
    function check(text: unknown, part: string, refusesNul: boolean | undefined): void {
      if (typeof text !== 'string') return;
      const flaw = refusesNul && text.includes('\0') ? 'a NUL' : /\p{Cs}/u.test(text) && 'half a surrogate pair';
      if (flaw) throw new Unfit(`The ${part} of ${fieldName(path)} holds ${flaw}, which ${database} cannot store.`);
    }
    check(path.at(-1), 'name', noNul.inNames);
    check(value, 'value', noNul.inValues);
  });
}

/** Converts each entry, and sets aside in `refused` those that are unfit. */
export function convertFit<From, To>(
  entries: readonly From[],
  refused: Map<From, string>,
  convert: (entry: From) => To,
): To[] {
  return entries.flatMap((entry) => {
    try {
      return [convert(entry)];
    } catch (error) {
      if (!(error instanceof Unfit)) throw error;
      refused.set(entry, error.message);
      return [];
    }
  });
}
