import type { Crawl } from '../engine/crawls.ts';
import type { Verdict } from '../engine/finish-record.ts';
import { isBreached } from '../engine/verdict.ts';

/** What scripts are shown of a crawl's own record. */
export interface Outline extends Pick<Crawl, 'id' | 'spider' | 'state' | 'args'> {
  reason: string | null;
  startedAt: string;
  finishedAt: string | null;
  checks: (Verdict & { passed: boolean }) | null;
}

export function outlineOf(crawl: Crawl): Outline {
  const { id, spider, state, args, finish } = crawl;
  return {
    id,
    spider,
    state,
    reason: finish?.reason ?? crawl.stop?.reason ?? null,
    args,
    startedAt: new Date(crawl.startedAt).toISOString(),
    finishedAt: finish ? new Date(finish.at).toISOString() : null,
    checks: crawl.checks && finish?.verdict ? { passed: !isBreached(crawl), ...finish.verdict } : null,
  };
}
