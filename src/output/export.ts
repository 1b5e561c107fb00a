import type { Backend } from '../backend/ports.ts';
import type { Stream } from '../engine/handler.ts';
import { readItems } from '../engine/parts.ts';
import { checkDestination, writeWhole } from './destination.ts';
import { feedFor } from './feeds.ts';

export async function checkOutput(path: string): Promise<void> {
  feedFor(path);
  await checkDestination(path);
}

/** Writes each of a crawl's items once, and says how many there were. */
export async function exportItems(backend: Backend, crawl: string, stream: Stream, path: string): Promise<number> {
  let count = 0;
  async function* counted(): AsyncIterable<string[]> {
    for await (const items of readItems(backend, crawl, stream)) {
      count += items.length;
      yield items.map(({ json }) => (stream === 'images' ? withLocation(backend, json) : json));
    }
  }
  await writeWhole(path, feedFor(path)(counted()));
  return count;
}

/** Only the key is stored, so that a state folder can be moved. */
function withLocation(backend: Backend, item: string): string {
  const { key, ...picture } = JSON.parse(item) as { key: string };
  return JSON.stringify({ ...picture, file: backend.blobs.locate(key) });
}
