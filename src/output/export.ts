import type { Backend } from '../backend/ports.ts';
import type { Stream } from '../engine/handler.ts';
import { readItems } from '../engine/parts.ts';
import { writeItems, type FeedItem, type FeedOptions } from './feeds.ts';

export { checkFeed as checkOutput, writeFeed, type FeedOptions } from './feeds.ts';

/** Writes each of a crawl's items once, and says how many it wrote. */
export function exportItems(
  backend: Backend,
  crawl: string,
  stream: Stream,
  path: string,
  options: FeedOptions = {},
): Promise<number> {
  async function* items(): AsyncIterable<FeedItem[]> {
    for await (const part of readItems(backend, crawl, stream)) {
      yield stream === 'images' ? part.map(({ json, url }) => ({ json: withLocation(backend, json), url })) : part;
    }
  }
  return writeItems(path, items(), options);
}

/** Only the key is stored, so that a state folder can be moved. */
function withLocation(backend: Backend, item: string): string {
  const { key, ...picture } = JSON.parse(item) as { key: string };
  return JSON.stringify({ ...picture, file: backend.blobs.locate(key) });
}
