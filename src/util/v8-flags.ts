// V8's flags hold for a whole process, so only the `dragline` program changes them, and never a program that imports it.
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const IS_ALLOWED = 'dragline:may-tune-v8';

/**
 * A crawl runs hundreds of functions for each page, and few of them for long. Left alone, V8 spends a third of a short
 * crawl's CPU time on optimizing them all. It complains of a flag that it does not know, so these go by its version.
 */
const FLAGS: Record<string, [usual: number, tuned: number]> = process.versions.v8.startsWith('11.')
  ? { 'interrupt-budget': [67_584, 600_000] }
  : {};

/** Importing it would slow the start of every command. */
const v8 = (): typeof import('node:v8') => process.getBuiltinModule('node:v8');

function setFlags(isTuned: boolean): void {
  for (const [name, [usual, tuned]] of Object.entries(FLAGS))
    v8().setFlagsFromString(`--${name}=${isTuned ? tuned : usual}`);
}

/** For the threads that are started from now on. */
export function allowTuningV8(): void {
  setEnvironmentData(IS_ALLOWED, true);
}

/** Best called once the code has loaded, since Node's own modules come compiled for the usual flags only. */
export function tuneV8(): void {
  if (getEnvironmentData(IS_ALLOWED)) setFlags(true);
}

/** V8 takes compiled code only under the flags that it was stored under. */
export function withUsualFlags<Result>(work: () => Result): Result {
  const before = v8().cachedDataVersionTag();
  setFlags(false);
  const wasTuned = v8().cachedDataVersionTag() !== before;
  try {
    return work();
  } finally {
    if (wasTuned) setFlags(true);
  }
}
