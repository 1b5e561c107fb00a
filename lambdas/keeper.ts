import { readFileSync } from 'node:fs';
import type { ScheduledEvent, SQSEvent } from 'aws-lambda';
import { chargeDelivery, openEnvelope, timeInvocation } from '../src/backend/aws/index.ts';
import { markExpiredCrawls, tidyUp } from '../src/crawls/cleanup.ts';
import { keepCrawls } from '../src/crawls/compose.ts';
import { adoptSchedules, type Declaration } from '../src/crawls/schedules/declared.ts';
import { deployedSpiders, fireSchedules } from '../src/crawls/schedules/fire.ts';
import { notifyOnce } from '../src/crawls/schedules/notify.ts';
import { onAccount } from '../src/engine/crawl/spending.ts';
import { readMessage } from '../src/engine/lanes/messages.ts';
import { consumeCrawls } from '../src/engine/parts/consumer-rounds.ts';
import { readHealth } from '../src/features/monitoring/metrics/index.ts';
import { declareReachOfStack } from '../src/http/network/reach.ts';
import { sinkConsumers } from '../src/io/databases/delivery.ts';
import type { Spider } from '../src/spider/definition.ts';
import { codeHashOf } from '../src/spider/spider.ts';
import { logFailure, writeLogLine, writeMetrics } from './reporting.ts';
import { bodiesOf, lazyRuntime, type Setup } from './setup.ts';

/** The next round starts a minute after this one, and goes on from where it stopped. */
const ROUND_MS = 45_000;
/** For counting rows, which the next round goes on with too. With ROUND_MS it leaves half of the function's time. */
const COUNTING_MS = 35_000;
/** A run whose matching takes longer than this is told of without its finds, and again when they are there. */
const MATCHING_MS = 12 * 3_600_000;

/**
 * Forwards the timer queue's messages as they fall due. Every minute it reports how the crawls stand, makes the
 * keeper's round and starts the runs that are due, and then delivers items to databases, sends notifications and
 * deletes what is to go.
 */
export function keeperHandler(spiders: readonly Spider[]): (event: SQSEvent | ScheduledEvent) => Promise<void> {
  const open = lazyRuntime(spiders);
  return (event) =>
    timeInvocation(async () =>
      'Records' in event ? forward(open(), bodiesOf(event)) : makeRound(open(), spiders),
    ).catch(logFailure);
}

function forward({ backend, runtime }: Setup, envelopes: string[]): Promise<void> {
  const crawls = new Set(envelopes.map((envelope) => readMessage(openEnvelope(envelope).body).crawl));
  return onAccount(runtime.engine, [...crawls], () => {
    chargeDelivery(envelopes, false);
    return backend.queue.forward(envelopes);
  });
}

async function makeRound({ stack, runtime }: Setup, spiders: readonly Spider[]): Promise<void> {
  const { engine } = runtime;
  const deployed = new Map(spiders.map((spider) => [spider.name, codeHashOf(spider) ?? '']));
  const retentionDays = Number(process.env.DRAGLINE_CRAWL_RETENTION_DAYS ?? 0);
  const matchingMs = process.env.DRAGLINE_HAS_MATCH_FUNCTION ? MATCHING_MS : 0;
  // No step's failure keeps the others from being taken.
  const results = [
    ...(await Promise.allSettled([
      readHealth(engine, deployed, writeLogLine).then((health) => writeMetrics(stack, health)),
    ])),
    ...(await Promise.allSettled([keepCrawls(runtime, COUNTING_MS)])),
    ...(await Promise.allSettled([
      declareReachOfStack(engine.backend.records),
      adoptSchedules(engine, declaredSchedules()),
      retentionDays > 0 && markExpiredCrawls(engine, retentionDays),
    ])),
    ...(await Promise.allSettled([fireSchedules(engine, deployedSpiders(spiders))])),
    ...(await Promise.allSettled([
      consumeCrawls(engine, (_, crawl) => sinkConsumers(engine, crawl, isServer), ROUND_MS),
      notifyOnce(engine, matchingMs, AbortSignal.timeout(ROUND_MS)),
      tidyUp(engine, AbortSignal.timeout(ROUND_MS)),
    ])),
  ];
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

/** The construct puts them beside the bundle. */
function declaredSchedules(): Declaration[] {
  return JSON.parse(readFileSync(new URL('schedules.json', import.meta.url), 'utf8')) as Declaration[];
}

/** A SQLite file is on the machine whose command named it. */
function isServer({ kind }: { kind: string }): boolean {
  return kind !== 'sqlite';
}
