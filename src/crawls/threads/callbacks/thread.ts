import { SafeWorker } from '../../../backend/local/safe-worker.ts';
import type { CallbackJob, CallbackReport } from '../../../engine/callbacks/callback-threads.ts';
import type { Engine } from '../../../engine/engine.ts';
import { errorFrom, type CallbackThreadData, type FromCallbackThread, type ToCallbackThread } from './messages.ts';

/** One callback thread, as the worker's thread sees it. Whatever befalls it, its pages go back to that thread. */
export class CallbackThread {
  isReady = false;
  /** It has died, or has been ended. */
  isGone = false;
  /** Since it last ended a page. Its owner counts this up. */
  silentMs = 0;
  readonly #engine: Engine;
  readonly #thread: SafeWorker;
  readonly #running = new Map<number, (report: CallbackReport | undefined) => void>();
  #jobs = 0;

  constructor(engine: Engine, workerData: CallbackThreadData) {
    this.#engine = engine;
    this.#thread = new SafeWorker(new URL('main.js', import.meta.url), { workerData });
    this.#thread.on('message', (message: FromCallbackThread) => this.#hear(message));
    for (const event of ['error', 'exit']) this.#thread.on(event, () => this.end());
  }

  /** How many pages it has in hand. */
  get load(): number {
    return this.#running.size;
  }

  async run(job: CallbackJob, signal: AbortSignal): Promise<CallbackReport | undefined> {
    const id = ++this.#jobs;
    if (this.load === 0) this.silentMs = 0;
    const abort = (): void => {
      this.#send({ kind: 'abort', id });
      this.#settle(id);
    };
    signal.addEventListener('abort', abort);
    try {
      return await new Promise((resolve) => {
        this.#send({ kind: 'run', id, job });
        this.#running.set(id, resolve);
      });
    } catch {
      // The request's data cannot be copied to another thread.
      return undefined;
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  end(): void {
    this.isReady = false;
    this.isGone = true;
    void this.#thread.terminate();
    for (const id of this.#running.keys()) this.#settle(id);
  }

  #send(message: ToCallbackThread): void {
    this.#thread.postMessage(message);
  }

  #settle(id: number, report?: CallbackReport): void {
    this.#running.get(id)?.(report);
    this.#running.delete(id);
  }

  #hear(message: FromCallbackThread): void {
    if (this.isGone) return;
    if (message.kind === 'log') return this.#engine.log(message.line);
    if (message.kind === 'store') return void this.#store(message);
    this.silentMs = 0;
    if (message.kind === 'ready') return void (this.isReady = true);
    const { id, report, error } = message;
    this.#settle(id, report && { ...report, error: error && errorFrom(error) });
  }

  async #store({ id, call, given }: Extract<FromCallbackThread, { kind: 'store' }>): Promise<void> {
    const { records } = this.#engine.backend;
    try {
      this.#send({ kind: 'stored', id, result: await Reflect.apply(records[call], records, given) });
    } catch {
      // The worker's thread will meet the same fault, and knows what to do about it.
      this.end();
    }
  }
}
