import type { Records } from '../backend/ports.ts';
import { readStatistics } from '../engine/counters.ts';
import type { Crawl } from '../engine/crawls.ts';
import { doubtAbout } from '../engine/verdict.ts';
import { outlineOf } from '../journal/outline.ts';
import type { CrawlStatus } from './types.ts';

export async function statusOf(records: Records, crawl: Crawl): Promise<CrawlStatus> {
  const { checks, ...outline } = outlineOf(crawl);
  return {
    ...outline,
    succeeded: doubtAbout(crawl) === undefined,
    ...(await readStatistics(records, crawl)),
    checks: checks && { passed: checks.passed, breaches: checks.breaches },
  };
}
