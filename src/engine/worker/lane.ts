// A leased lane's work: it sorts requests by host, takes up the deferred ones, and in the end releases its lease.
import { MAX_DELAY_MS } from '../../backend/ports.ts';
import { PATIENCE_MS } from '../hosts/pace.ts';
import { sendMessages, sendRefs } from '../lanes/messages.ts';
import { hostOfRequest, laneOf, refFor, type RequestRef, type Row } from '../ledger/rows.ts';
import { sleep } from '../time.ts';
import { HostQueue, type Queued } from './host-queue.ts';
import { serveHost } from './host.ts';
import type { Lane } from './state.ts';

/** How long an idle lane is kept while others are busy, and so may find requests for it. */
const LINGER_MS = 1000;
/** How long the requests under way may take to finish, once a slice has ended. */
const DRAIN_MS = 2000;
const POLLS_WHILE_BUSY = 4;

/** Puts a request in its host's queue. It is deferred if it is not yet due, or if the lane has hosts enough. */
export function enqueue(lane: Lane, queued: Queued, mayDefer = true): void {
  const { ref, row } = queued;
  const host = hostOfRequest(ref.url);
  const isCrowded = mayDefer && lane.isFull && !lane.hosts.has(host);
  const dueAt = row?.dueAt ?? 0;
  if (isCrowded || dueAt > lane.context.engine.clock.now()) lane.deferred.holdUntil(dueAt, [ref]);
  else queueOf(lane, host).add(queued);
  lane.wakeUp.notify();
}

/** A host is served for as long as it has a queue. */
function queueOf(lane: Lane, host: string): HostQueue {
  let queue = lane.hosts.get(host);
  if (!queue) {
    lane.hosts.set(host, (queue = new HostQueue(host, lane)));
    serveHost(lane, queue).catch((error) => lane.session.failure.abort(error));
  }
  return queue;
}

/** Works until there is nothing to do soon, or the lane must close, and then releases it. */
export async function runLane(lane: Lane): Promise<void> {
  const { context, lease, deferred, session } = lane;
  const { clock, timing } = context.engine;
  lease.snapshot = () => lane.snapshot();
  lease.onLost = (error) => {
    if (error !== undefined) return session.failure.abort(error);
    context.log.warn('This worker was held up for so long that it lost a lane. A few pages may be fetched again.');
    abandonLane(lane);
  };
  const sharing = lane.sharing.run().catch((error) => session.failure.abort(error));
  for (;;) {
    if (lane.stored.mustRebuild && !lane.isClosing) await rebuild(lane);
    if (!lane.isLost) for (const time of lane.paces.takeOverlongWaits()) await deferred.bringForward(time);
    await takeDeferred(lane);
    if (!lane.isLost) await deferred.flush();
    if (!shouldStay(lane)) break;
    const isExpecting = !lane.isClosing && !lane.isFull;
    await lane.wakeUp.wait(Math.min(timing.pollMs, isExpecting ? deferred.nextDueAt - clock.now() : Infinity));
  }
  lane.isLeaving = true;
  lane.sharing.end();
  await sharing;
  if (!lane.isLost) await release(lane);
}

/** Has the lane and its hosts notice a change outside them, such as a pause or a new block. */
export function wakeLane(lane: Lane): void {
  lane.paces.applyRules();
  lane.sharing.wake();
  lane.wakeUp.notify();
  if (lane.isClosing) for (const host of lane.hosts.keys()) lane.paces.of(host).changed.notify();
}

/** Cuts short the requests under way. */
export function abortLane(lane: Lane, reason?: unknown): void {
  lane.requests.abort(reason);
  wakeLane(lane);
  lane.session.slots.dismissClosing();
}

/** Lets go without writing anything. The next owner finds that the lease has lapsed, and rebuilds the lane. */
export function abandonLane(lane: Lane): void {
  lane.isLost = lane.isLeaving = true;
  lane.lease.abandon();
  lane.sharing.end();
  abortLane(lane);
}

/**
 * Queues every pending row of the lane again, in place of whatever its deferred queue held.
 * If the lane closes first, the next owner goes on from the cursor that this stores.
 */
async function rebuild(lane: Lane): Promise<void> {
  const { engine, crawl, settings } = lane.context;
  const { deferred, stored } = lane;
  lane.isResendAsked = false;
  let after = stored.rebuiltTo;
  const lentTo = new Set(after === undefined ? [] : stored.lentTo);
  if (after === undefined) await deferred.clear();
  do {
    const { rows, next } = await engine.backend.ledger.page<Row>(crawl.id, lane.number, { state: 'pending', after });
    const elsewhere: RequestRef[] = [];
    for (const row of rows) {
      const ref = refFor(row, settings);
      const presentLane = laneOf(ref.url, crawl.lanes);
      if (presentLane !== lane.number) {
        elsewhere.push(ref);
        lentTo.add(presentLane);
      } else if ((row.dueAt ?? 0) > engine.clock.now()) {
        deferred.holdUntil(row.dueAt!, [ref]);
      } else {
        enqueue(lane, { ref });
      }
    }
    await deferred.flush();
    await sendRefs(engine, crawl, elsewhere);
    await sleep(engine.clock, 0);
    after = next;
  } while (after !== undefined && !lane.isClosing);
  Object.assign(stored, { mustRebuild: after !== undefined, rebuiltTo: after, lentTo: [...lentTo] });
}

async function takeDeferred(lane: Lane): Promise<void> {
  const { context, deferred } = lane;
  const { clock, timing } = context.engine;
  // Others seldom leave requests for a function, which pays for each look.
  const polls = lane.session.balance && lane.isBusy ? POLLS_WHILE_BUSY : 1;
  const isTime = Math.min(deferred.nextDueAt, lane.deferredReadAt + polls * timing.pollMs) <= clock.now();
  if (!isTime || lane.isClosing || lane.isFull) return;
  lane.deferredReadAt = clock.now();
  const due = await deferred.takeDue();
  if (due.length > 0) context.handler.refresh();
  for (const { tickets, backlogs } of due) {
    for (const { host, rank } of backlogs) queueOf(lane, host).noteBacklog(rank);
    for (const ref of tickets) enqueue(lane, { ref }, false);
  }
  // More may be due: let timers run before the next look.
  if (deferred.nextDueAt <= clock.now()) await sleep(clock, 0);
}

function shouldStay(lane: Lane): boolean {
  if (lane.session.hasFailed) return false;
  const { clock, timing } = lane.context.engine;
  const now = clock.now();
  if (lane.isBusy) {
    lane.busyAt = now;
    // One slow request must not keep the lane's other hosts idle, so a hand-over that drags is put off.
    if (now > lane.sliceEndsAt + DRAIN_MS) lane.sliceEndsAt = now + timing.sliceMs;
    return true;
  }
  if (lane.isClosing) return false;
  if (lane.isResendAsked) {
    lane.stored.mustRebuild = true;
    lane.wakeUp.notify();
    return true;
  }
  return lane.deferred.nextDueAt - now <= PATIENCE_MS || (lane.session.isBusy && now - lane.busyAt < LINGER_MS);
}

/** If requests are left in the deferred queue, a delayed message is to wake the lane when the first is due. */
async function release(lane: Lane): Promise<void> {
  const { context, session, stored } = lane;
  const { engine } = context;
  const wake = [{ crawl: context.crawl.id, lane: lane.number, tickets: [] }];
  const dueAt = Math.min(await lane.deferred.firstDueAt(), stored.mustRebuild ? engine.clock.now() : Infinity);
  const isLast = [...session.lanes.values()].every((other) => other.isLeaving);
  await session.caps.leaveLane(lane.number, isLast);

  const now = engine.clock.now();
  const { alarmAt = 0 } = stored;
  const isAlarmSet = alarmAt > now + PATIENCE_MS && alarmAt <= dueAt;
  const needsAlarm = dueAt !== Infinity && context.crawl.state === 'running' && !isAlarmSet;
  const state = lane.snapshot();
  await lane.lease.release({
    ...state,
    inUse: undefined,
    wakeAt: dueAt === Infinity ? undefined : Math.max(dueAt, now),
    alarmAt: needsAlarm ? Math.min(dueAt, now + MAX_DELAY_MS) : alarmAt,
  });
  if (needsAlarm && session.balance && dueAt - now <= PATIENCE_MS) session.balance.wakeWithOthers(lane.number, dueAt);
  else if (needsAlarm) await sendMessages(engine, wake, dueAt - now);
  if (!state.paces.some((pace) => pace.parkedUntil)) return;

  // A command that changed a host's rules just now may have found this lane awake, and left it to notice.
  await context.hosts.refresh(0);
  if (lane.paces.takeOverlongWaits().length > 0) await sendMessages(engine, wake);
}
