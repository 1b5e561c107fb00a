import type { Backend } from '../backend/ports.ts';
import type { Stream } from '../engine/handler.ts';
import { readItems } from '../engine/parts.ts';
import { writeItems, type FeedOptions } from './feeds.ts';

export { checkFeed as checkOutput, writeFeed, type FeedOptions } from './feeds.ts';

/** Writes each of a crawl's items once, and says how many it wrote. */
export function exportItems(
  backend: Backend,
  crawl: string,
  stream: Stream,
  path: string,
  options: FeedOptions = {},
): Promise<number> {
  return writeItems(path, readItems(backend, crawl, stream), options);
}
