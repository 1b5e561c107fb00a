import type { Records } from '../backend/ports.ts';
import { readCrawl, type Crawl } from './crawls.ts';
import { freshId, type Engine } from './engine.ts';

const LATEST = 'latest';

export async function latestCrawl(records: Records, spider: string): Promise<Crawl | undefined> {
  const pointer = await records.get<string>(LATEST, spider);
  return pointer && readCrawl(records, pointer.value);
}

/**
 * The id for the crawl that follows `previous` as the spider's latest. Commands that race get the same id,
 * and so join one crawl.
 */
export async function nextCrawlId(engine: Engine, spider: string, previous: Crawl | undefined): Promise<string> {
  const { records } = engine.backend;
  for (;;) {
    const pointer = await records.get<string>(LATEST, spider);
    if (pointer && pointer.value !== previous?.id) return pointer.value;
    const stamp = new Date(engine.clock.now()).toISOString().slice(0, 19).replaceAll(/[-:]/g, '').replace('T', '-');
    const id = `${spider}-${stamp}-${freshId(engine).slice(0, 4)}`;
    if (await records.swap(LATEST, spider, id, pointer?.version)) return id;
  }
}
