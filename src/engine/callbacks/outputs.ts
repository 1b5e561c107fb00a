import type { Clock } from '../../backend/ports.ts';
import { isRequest } from '../../spider/request/build.ts';
import { DraglineError } from '../../util/errors.ts';
import { timeoutError, withinLimit, type Limit } from './guarded.ts';

/** Takes one thing that a callback gave. Answering false ends the callback early. */
export type Take = (output: unknown) => boolean | Promise<boolean>;

/**
 * Feeds `take` with all that a callback gives, whichever of the allowed forms it has.
 * A plain generator, the usual case, costs no timer and no promise.
 */
export function drain(result: unknown, take: Take, limit: Limit): Promise<void> | undefined {
  // Not by the clock, since a step forward would fail the page.
  const deadline = performance.now() + limit.timeoutMs;
  const takeInTime: Take = (output) => {
    if (performance.now() > deadline) throw timeoutError(limit.timeoutMs);
    return !limit.signal?.aborted && (output === undefined || output === null || take(output));
  };
  const rest = drainAny(result, takeInTime);
  return rest && withinLimit(rest, limit);
}

function drainAny(result: unknown, take: Take): Promise<void> | undefined {
  if (result instanceof Promise) return result.then((settled) => drainAny(settled, take));
  if (typeof result !== 'object' || result === null || isRequest(result)) return drainSync([result].values(), take);
  if (Symbol.asyncIterator in result) return drainAsync(result as AsyncIterable<unknown>, take);
  return drainSync((Symbol.iterator in result ? (result as Iterable<unknown>) : [result])[Symbol.iterator](), take);
}

function drainSync(outputs: Iterator<unknown>, take: Take): Promise<void> | undefined {
  for (let step = outputs.next(); ; step = outputs.next()) {
    if (step.done) return checkReturned(step.value);
    const wantsMore = take(step.value);
    if (wantsMore === false) return void outputs.return?.();
    if (wantsMore !== true) return wantsMore.then((goOn) => (goOn ? drainSync(outputs, take) : undefined));
  }
}

async function drainAsync(outputs: AsyncIterable<unknown>, take: Take): Promise<void> {
  // `for await` would pass over what a generator returns.
  const iterator = outputs[Symbol.asyncIterator]();
  for (let step = await iterator.next(); ; step = await iterator.next()) {
    if (step.done) return checkReturned(step.value);
    let wantsMore = false;
    try {
      wantsMore = await take(step.value);
    } finally {
      if (!wantsMore) await iterator.return?.();
    }
    if (!wantsMore) return;
  }
}

function checkReturned(value: unknown): undefined {
  if (typeof value === 'object' && value !== null) {
    throw new DraglineError('A generator returned a value, which would be lost. Use yield, or yield* for a list.');
  }
}

/** Pages are parsed for this long, and then the thread sees to its sockets and timers. */
const STRETCH_MS = 5;

/**
 * Gives a function to await before each page is parsed. Hundreds of answers can arrive together, and parsing them all
 * in one turn of the event loop would let leases lapse, hold up new requests, and look like latency of their hosts.
 */
export function takingTurns(clock: Clock): () => Promise<void> {
  let line = Promise.resolve();
  let stretch: { endsAt: number; over: Promise<void> } | undefined;

  function begin(): void {
    stretch ??= {
      endsAt: clock.now() + STRETCH_MS,
      over: new Promise((resolve) => setImmediate(() => resolve((stretch = undefined)))),
    };
  }

  return () => (line = line.then(() => (stretch && clock.now() > stretch.endsAt ? stretch.over.then(begin) : begin())));
}
