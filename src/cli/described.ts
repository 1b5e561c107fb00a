import type { Crawl } from '../engine/crawls.ts';
import { isBreached, type Verdict } from '../engine/verdict.ts';
import type { Stall } from '../journal/stall.ts';
import type { Status } from '../journal/status.ts';
import { explainStall } from './status-lines.ts';

/** A crawl as scripts see it. */
export interface Described extends Omit<Status, 'stall'>, Pick<Crawl, 'id' | 'spider' | 'args'> {
  state: Crawl['state'] | 'deleting';
  reason: string | null;
  startedAt: string;
  finishedAt: string | null;
  stall: (Stall & { explanation: string }) | null;
  checks: (Verdict & { passed: boolean }) | null;
}

export function described(crawl: Crawl, { stall, ...statistics }: Status, now: number): Described {
  const { id, spider, args, finish } = crawl;
  return {
    id,
    spider,
    state: crawl.deleting ? 'deleting' : crawl.state,
    reason: finish?.reason ?? crawl.stop?.reason ?? null,
    args,
    startedAt: new Date(crawl.startedAt).toISOString(),
    finishedAt: finish ? new Date(finish.at).toISOString() : null,
    ...statistics,
    stall: stall && { ...stall, explanation: explainStall(stall, crawl, now) },
    checks: crawl.checks && finish?.verdict ? { passed: !isBreached(crawl), ...finish.verdict } : null,
  };
}
