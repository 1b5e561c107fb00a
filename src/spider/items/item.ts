/** The compiler prints this as the last line of its complaint about a generator. */
export const YIELD_ADVICE = 'Yield one item or request at a time. For a list, write yield* in place of yield.';

/** Any object that JSON can hold. No list or promise, so that a forgotten `yield*` or `await` is an error. */
export type Item = object & {
  [Symbol.iterator]?: typeof YIELD_ADVICE;
  [Symbol.asyncIterator]?: typeof YIELD_ADVICE;
  then?: never;
};

/** An item that was left out, or one value of an item, and why. */
export interface Drop {
  reason: string;
  detail?: string;
  /** Only this field's value was left out. */
  field?: string;
}

/** What a data spider's step gives in place of an item or a value, so that the loss is counted. */
export class LeftOut {
  readonly drop: Drop;

  constructor(drop: Drop) {
    this.drop = drop;
  }
}

/** An item's fields, and then its seed's columns. One whose name is taken gets a prefix, as in `seed_title`. */
export function withColumns<Fields extends object>(fields: Fields, columns: object): Fields {
  const renamed = Object.entries(columns).map(([column, value]): [string, unknown] => {
    let name = column;
    while (Object.hasOwn(fields, name) || (name !== column && Object.hasOwn(columns, name))) name = `seed_${name}`;
    return [name, value];
  });
  return { ...fields, ...Object.fromEntries(renamed) };
}
