import type { SlotPool, ThreadSlot } from '../../engine/worker/thread-slot.ts';

/** Each thread has two cells of shared memory: how many slots it has, and whether it is waiting for one. */
const takenBy = (thread: number): number => 2 * thread;
const wantedBy = (thread: number): number => 2 * thread + 1;

/** A lane's number decides its thread. `pools` must hold a crawl's cells before the thread works on that crawl. */
export function threadSlotAt(thread: number, threads: number, pools: ReadonlyMap<string, Int32Array>): ThreadSlot {
  return {
    isKeeper: thread === 0,
    isAssigned: (lane) => lane % threads === thread,
    poolFor: (crawl) => slotPool(pools.get(crawl)!, thread),
  };
}

export function sharedIntegers(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));
}

export function createPoolCells(threads: number): Int32Array {
  return sharedIntegers(2 * threads);
}

/** How many threads have requests under way or waiting. The one that asks is among them. */
export function threadsAtWork(cells: Int32Array): number {
  const isAtWork = (thread: number): boolean =>
    Atomics.load(cells, takenBy(thread)) + Atomics.load(cells, wantedBy(thread)) > 0;
  return Math.max(1, Array.from({ length: cells.length / 2 }, (_, thread) => thread).filter(isAtWork).length);
}

/** For a thread that has ended, and its requests with it. */
export function returnSlots(cells: Int32Array, thread: number): void {
  for (const cell of [takenBy(thread), wantedBy(thread)]) Atomics.store(cells, cell, 0);
}

/** A thread may use every slot while no other wants one, and is sure of an equal share when they all do. */
export function slotPool(cells: Int32Array, own: number): SlotPool {
  const threads = cells.length / 2;
  return {
    threads,
    take(concurrency) {
      // Counting ours before reading the others' keeps two threads from both having the last slot.
      let claimed = Atomics.add(cells, takenBy(own), 1) + 1;
      // With fewer slots than threads, they take turns: one that has not had to wait gives way.
      const share = Math.floor(concurrency / threads) || 1 - Atomics.load(cells, wantedBy(own));
      for (let other = 0; other < threads; other++) {
        if (other === own) continue;
        claimed += Math.max(Atomics.load(cells, takenBy(other)), share * Atomics.load(cells, wantedBy(other)));
      }
      const isGranted = claimed <= concurrency;
      if (!isGranted) Atomics.sub(cells, takenBy(own), 1);
      Atomics.store(cells, wantedBy(own), isGranted ? 0 : 1);
      return isGranted;
    },
    withdraw: () => void Atomics.store(cells, wantedBy(own), 0),
    free: () => void Atomics.sub(cells, takenBy(own), 1),
  };
}
