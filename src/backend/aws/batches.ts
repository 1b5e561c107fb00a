import pMap from 'p-map';

/** Well under an SDK client's 50 sockets, so that one large call leaves room for a lease renewal. */
const FAN_OUT = 16;

export function inParallel<Item, Result>(
  items: Iterable<Item>,
  action: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return pMap(items, action, { concurrency: FAN_OUT });
}

/** Cuts items, in order, into batches of at most `count`, and of at most `bytes.limit` unless one alone is larger. */
export function inBatches<Item>(
  items: readonly Item[],
  count: number,
  bytes?: { limit: number; of(item: Item): number },
): Item[][] {
  const batches: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = bytes?.of(item) ?? 0;
    const last = batches.at(-1);
    if (last && last.length < count && size <= room) {
      last.push(item);
      room -= size;
    } else {
      batches.push([item]);
      room = (bytes?.limit ?? 0) - size;
    }
  }
  return batches;
}
