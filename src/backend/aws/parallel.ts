import pMap from 'p-map';

/** Well under an SDK client's 50 sockets, so that one large call leaves room for a lease renewal. */
const FAN_OUT = 16;

export function inParallel<Item, Result>(
  items: Iterable<Item>,
  action: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return pMap(items, action, { concurrency: FAN_OUT });
}
