/** Cuts a list into batches of at most `count` entries, and of at most `limit.size` unless one alone is larger. */
export function batchesOf<Value>(
  values: readonly Value[],
  count: number,
  limit?: { size: number; of(value: Value): number },
): Value[][] {
  const batches: Value[][] = [];
  let size = 0;
  for (const value of values) {
    const own = limit?.of(value) ?? 0;
    const last = batches.at(-1);
    if (last && last.length < count && size + own <= (limit?.size ?? 0)) {
      last.push(value);
      size += own;
    } else {
      batches.push([value]);
      size = own;
    }
  }
  return batches;
}

export function groupBy<Key, Value>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** For a function of a header or the like, which is mostly asked the same thing as the time before. */
export function rememberLast<Value>(compute: (key: string) => Value): (key: string) => Value {
  let last: { key: string; value: Value } | undefined;
  return (key) => (last?.key === key ? last : (last = { key, value: compute(key) })).value;
}

/** Makes a value when it is first asked for. A failure is not remembered, since a worker outlasts most faults. */
export function once<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () =>
    (made ??= make().catch((error: unknown) => {
      made = undefined;
      throw error;
    }));
}

/**
 * Works a value out once for each object, and keeps it on the object. In a WeakMap, a value that refers back to its key
 * keeps both until a full collection, which for a page's parts means the whole page.
 */
export function oncePer<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const slot = Symbol(compute.name);
  return (key) => {
    const holder = key as Record<symbol, Value>;
    return slot in holder ? holder[slot]! : (holder[slot] = compute(key));
  };
}
