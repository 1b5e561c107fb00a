import type { Records } from '../backend/ports.ts';
import type { Crawl } from '../engine/crawls.ts';
import { isComplete } from '../engine/following.ts';
import { isStillSearching } from '../pictures/finds/follower.ts';
import { sinkName } from '../runner/sinks.ts';

/** Whether a database still lacks some of a crawl's items, or its pictures may yet bring finds, whoever is to see to it. */
export async function isOwed(records: Records, crawl: Crawl): Promise<boolean> {
  if (crawl.sinks?.some((spec) => !isComplete(crawl, { name: sinkName(spec) }))) return true;
  // A stack may have no match function, and with nothing to look for it needs none.
  return isStillSearching(crawl) && (await records.list('catalogue/entries', { limit: 1 })).length > 0;
}
