import { PATIENCE_MS, type Pace } from '../hosts/pace.ts';
import type { Row } from '../ledger/rows.ts';
import { sleep } from '../time.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { HostQueue } from './host-queue.ts';
import { prepare, REQUEUE } from './prepare.ts';
import { runRequest } from './request.ts';
import type { Lane } from './state.ts';

const ROUNDS_BETWEEN_YIELDS = 200;
/** How many of a slow host's requests come back from the deferred queue at a time. */
const SLOW_HOST_REFS = 10;
/** Likewise with a short delay. Those that the next owner has no time for would only be written once more. */
const PACED_HOST_REFS = 100;

/** Works through one host's queue. What is left when the host must rest for long, or the lane closes, is deferred. */
export async function serveHost(lane: Lane, queue: HostQueue): Promise<void> {
  const pace = lane.paces.of(queue.host);
  // The requests that arrive together are all queued before the best is picked.
  await Promise.resolve();
  lane.sharing.enter(pace);
  await startRequests(lane, queue, pace);
  lane.sharing.leave(pace, !queue.isEmpty);

  const dueAt = pace.block ? 0 : pace.nextAt;
  if (!queue.isEmpty && !pace.parkedUntil.includes(dueAt)) pace.parkedUntil.push(dueAt);
  queue.park(dueAt, pace.delayMs > PATIENCE_MS ? SLOW_HOST_REFS : pace.delayMs > 0 ? PACED_HOST_REFS : Infinity);
  lane.hosts.delete(queue.host);
  lane.wakeUp.notify();
  lane.session.commitIfIdle();
}

/** Starts requests as fast as politeness allows, until there is none or the next is far off. */
async function startRequests(lane: Lane, queue: HostQueue, pace: Pace): Promise<void> {
  const { context } = lane;
  const { slots } = lane.session;
  const { clock, timing } = context.engine;
  let mustRunAlone = false;
  // A host keeps its place until a request has begun, or a broad crawl would fetch every robots.txt before any page.
  let askedAt: number | undefined;
  // Results that stand from an earlier crawl need no turn, so none is asked for until a request needs the site.
  let needsSite = context.handler.reuse === undefined;
  for (let rounds = 1; !queue.isEmpty && !lane.isClosing; rounds++) {
    // Requests that end without a fetch wait for nothing, and would keep the leases from being renewed.
    if (rounds % ROUNDS_BETWEEN_YIELDS === 0) await sleep(clock, 0);
    if (pace.waitMs > 0 && (needsSite || pace.isOurs) && !pace.fatalError && !pace.block) {
      if (pace.nextAt - clock.now() > PATIENCE_MS) return;
      if (!pace.isOurs) lane.sharing.ask(pace);
      await pace.changed.wait(pace.waitMs);
      continue;
    }
    askedAt ??= clock.now();
    const slot = await slots.take(lane, pace.health.trust, askedAt, mustRunAlone);
    if (!slot) return;
    const queued = await queue.next(lookAheadOf(pace));
    mustRunAlone = queued !== undefined && isSuspect(context, queued.row) && !slot.isAlone;

    pace.share.isStarting = true;
    const plan = queued && !mustRunAlone ? await prepare(lane, queued.row, pace) : REQUEUE;
    pace.share.isStarting = false;
    if (plan.kind === 'requeue' || plan.kind === 'wait') {
      needsSite = true;
      if (queued) queue.putBack(queued);
      slots.free(slot);
      if (plan.kind === 'wait' && pace.isOurs) await sleep(clock, timing.pollMs / 4, lane.requests.signal);
    } else {
      askedAt = pace.share.place = undefined;
      void runRequest(lane, queued!, pace, plan, slot);
    }
  }
}

/** Enough rows for the next ten seconds or so. */
function lookAheadOf(pace: Pace): number {
  if (pace.fatalError ?? pace.block) return 50;
  return pace.delayMs > PATIENCE_MS ? 1 : Math.min(50, Math.ceil(10_000 / (pace.delayMs || 1)));
}

/** It has one chance left, and takes it with no other request beside it to share the blame. */
function isSuspect(context: CrawlContext, row: Row): boolean {
  return (row.starts ?? 0) > 0 && row.starts === context.settings.maxCrashes - 1;
}
