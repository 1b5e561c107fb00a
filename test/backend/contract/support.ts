import { randomBytes } from 'node:crypto';

export const fresh = () => `t${randomBytes(8).toString('hex')}`;

export const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));

/** Text that XML, C strings, UTF-16, SQL or JSON each get wrong somewhere. */
export const AWKWARD_TEXT = 'é 日本 🕷 \ufffe\uffff \0\u0001\u2028 \r\n\t "\' \\ <&> %_ ';

/** JSON that a store with types of its own might alter. */
export const AWKWARD_JSON = {
  text: AWKWARD_TEXT,
  halfAPair: '\ud83d',
  empty: ['', [], {}, null],
  numbers: [0, -1.5, 1e300, 5e-324, Number.MAX_SAFE_INTEGER],
  '': { 'a.b': false },
};

export async function collect<T>(source: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const each of source) all.push(each);
  return all;
}
