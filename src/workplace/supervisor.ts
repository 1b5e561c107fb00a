import { SafeWorker } from '../backend/local/safe-worker.ts';
import { BackendError, messageOf } from '../errors.ts';
import type { CompiledSpider } from '../loader/import.ts';
import type { LogLine } from '../spider/logger.ts';
import type { PlaceOptions } from './place.ts';
import type { Voice } from './voice.ts';

export interface Assignment {
  place: PlaceOptions;
  crawl?: string;
  spider?: string;
  compiled?: CompiledSpider;
}

export interface ThreadData extends Assignment {
  /** The thread keeps setting this to how long it may be silent, and the supervisor keeps counting it down. */
  pulse: Int32Array;
}

export type Report =
  | { kind: 'ready' }
  | { kind: 'log'; line: LogLine }
  | { kind: 'done' }
  | { kind: 'fatal'; message: string; stack?: string };

const CHECK_MS = 250;
const START_MS = 120_000;
const STOP_MS = 6000;

/** Runs a worker in a thread until it is done or `signal` aborts, and starts it again whenever it hangs or dies. */
export async function supervise(assignment: Assignment, signal: AbortSignal, voice: Voice): Promise<void> {
  for (;;) {
    const mishap = await runThread(assignment, signal, voice);
    if (mishap === undefined || signal.aborted) return;
    voice.say(`The worker ${mishap}. Starting it again: nothing is lost.`);
  }
}

/** Resolves to what went wrong, if it is worth another try. */
function runThread(assignment: Assignment, signal: AbortSignal, voice: Voice): Promise<string | undefined> {
  const pulse = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)).fill(START_MS);
  const workerData: ThreadData = { ...assignment, pulse };
  const thread = new SafeWorker(new URL('thread.js', import.meta.url), { workerData, stdout: true });
  // Standard output is for data, so a spider's console.log goes with the log.
  thread.stdout.on('data', (chunk: Buffer) => voice.say(chunk.toString().replace(/\n$/, '')));

  let isReady = false;
  let ending: { mishap?: string; fatal?: Error } | undefined;
  const end = (how: typeof ending): void => {
    ending ??= how;
    void thread.terminate();
  };
  // Counting our own ticks, rather than reading the time, keeps a laptop's sleep from looking like a hang.
  let stopLeftMs = STOP_MS;
  const watch = setInterval(() => {
    if (Atomics.sub(pulse, 0, CHECK_MS) <= 0) end({ mishap: 'hung for longer than callbackTimeoutMs' });
    if (signal.aborted && (stopLeftMs -= CHECK_MS) <= 0) end({});
  }, CHECK_MS);
  const stop = (): void => thread.postMessage('stop');
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();

  thread.on('message', (report: Report) => {
    if (report.kind === 'ready') isReady = true;
    else if (report.kind === 'log') voice.log(report.line);
    else if (report.kind === 'done') ending = {};
    else
      end({
        fatal: report.stack
          ? Object.assign(new Error(report.message), { stack: report.stack })
          : new BackendError(report.message),
      });
  });
  thread.on('error', (error) => (ending ??= isReady ? { mishap: `died (${messageOf(error)})` } : { fatal: error }));
  return new Promise((resolve, reject) => {
    thread.on('exit', (status) => {
      clearInterval(watch);
      signal.removeEventListener('abort', stop);
      if (ending?.fatal) reject(ending.fatal);
      else resolve(ending ? ending.mishap : `exited with status ${status}`);
    });
  });
}
