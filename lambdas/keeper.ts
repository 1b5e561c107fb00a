import type { ScheduledEvent, SQSEvent } from 'aws-lambda';
import { chargeDelivery, openEnvelope, timeInvocation, type AwsBackend } from '../src/backend/aws/index.ts';
import { keepCrawls, type Runtime } from '../src/compose.ts';
import { readParcel } from '../src/engine/parcels.ts';
import { followCrawls } from '../src/engine/rounds.ts';
import { onAccount } from '../src/engine/spending.ts';
import { tidyUp } from '../src/lifecycle/upkeep.ts';
import { sinkFollowers } from '../src/runner/sinks.ts';
import { deployedSpiders } from '../src/schedules/spiders.ts';
import { fireSchedules } from '../src/schedules/rounds.ts';
import type { Spider } from '../src/spider/spider.ts';
import { bodiesOf, lazyRuntime } from './setup.ts';

/** The next round starts a minute after this one, and goes on from where it stopped. */
const ROUND_MS = 45_000;
/** For counting rows, which the next round goes on with too. With ROUND_MS it leaves a third of the function's time. */
const COUNTING_MS = 35_000;

/**
 * Forwards the timer queue's messages as they fall due. Every minute it makes the keeper's round and starts the runs
 * that are due, and then delivers items to databases and deletes what is to go.
 */
export function keeperHandler(spiders: readonly Spider[]): (event: SQSEvent | ScheduledEvent) => Promise<void> {
  const open = lazyRuntime(spiders);
  return (event) => {
    const { backend, runtime } = open();
    return timeInvocation(() =>
      'Records' in event ? forward(backend, runtime, bodiesOf(event)) : makeRound(runtime, spiders),
    );
  };
}

function forward({ queue }: AwsBackend, { engine }: Runtime, envelopes: string[]): Promise<void> {
  const crawls = new Set(envelopes.map((envelope) => readParcel(openEnvelope(envelope).body).crawl));
  return onAccount(engine, [...crawls], () => {
    chargeDelivery(envelopes, false);
    return queue.forward(envelopes);
  });
}

async function makeRound(runtime: Runtime, spiders: readonly Spider[]): Promise<void> {
  const { engine } = runtime;
  // No step's failure keeps the others from being taken.
  const results = [
    ...(await Promise.allSettled([keepCrawls(runtime, COUNTING_MS)])),
    ...(await Promise.allSettled([fireSchedules(engine, deployedSpiders(spiders))])),
    ...(await Promise.allSettled([
      followCrawls(engine, (_, crawl) => sinkFollowers(engine, crawl, isServer), ROUND_MS),
      tidyUp(engine, AbortSignal.timeout(ROUND_MS)),
    ])),
  ];
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

/** A SQLite file is on the machine whose command named it. */
function isServer({ kind }: { kind: string }): boolean {
  return kind !== 'sqlite';
}
