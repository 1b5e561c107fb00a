import type { SafeWorker } from '../../backend/local/safe-worker.ts';
import type { Reporter } from '../../engine/reporter.ts';
import type { CompiledSpider } from '../../spider/loader/import.ts';
import type { LogLine } from '../../spider/logger.ts';
import { BackendError, messageOf, word, type Phrase } from '../../util/errors.ts';
import type { BackendOptions } from '../open-backend.ts';
import { sharedIntegers } from './thread-slot.ts';
import { startThread } from './thread-start.ts';

export interface Assignment {
  backendOptions: BackendOptions;
  crawl?: string;
  spider?: string;
  compiled?: CompiledSpider;
  /** Left out, there is one, and callback threads beside it as it needs them. */
  threads?: number;
  /** What a spider prints with `console` becomes log lines. */
  capturesConsole?: boolean;
}

export interface ThreadData extends Assignment {
  number: number;
  /** The thread keeps setting this to how long it may be silent, and the supervisor keeps counting it down. */
  heartbeat: Int32Array;
  /** The crawls whose spiders keep ending the thread as they load, and how. */
  unloadable: ReadonlyMap<string, string>;
}

export type Instruction =
  | { kind: 'stop' }
  | { kind: 'pool'; crawl: string; cells: Int32Array }
  | { kind: 'close-pipelines'; crawl: string }
  | { kind: 'may-finish' };

export type ThreadMessage =
  | { kind: 'joining'; crawl: string }
  | { kind: 'loading'; crawl: string }
  | { kind: 'loaded'; crawl: string }
  | { kind: 'ready' }
  | { kind: 'holds-pipelines' }
  | { kind: 'finishing'; crawl: string }
  | { kind: 'pipelines-closed' }
  | { kind: 'log'; line: LogLine }
  | { kind: 'done' }
  | { kind: 'fatal'; problem: Phrase; hint?: Phrase; code?: string; stack?: string };

/** What a thread has from its supervisor. */
export interface ThreadDependencies {
  assignment: Assignment;
  reporter: Reporter;
  /** Has it stop, and ends it if that takes long. */
  interrupted: AbortSignal;
  /** Has it stop in its own time, since the work is done. */
  dismissed: AbortSignal;
  poolFor(crawl: string): Int32Array;
  /** In every thread. */
  closePipelines(crawl: string): Promise<unknown>;
  onExit(number: number): void;
}

const CHECK_MS = 250;
const START_MS = 120_000;
const STOP_MS = 6000;
/** The first may be the doing of another crawl's callback. */
const CRASHES_IN_LOADING = 2;

/** A thread that works until it is done or told to stop, and is started again whenever it hangs or dies. */
export class SupervisedThread {
  /** Rejects if another try would be of no use. */
  readonly over: Promise<void>;
  readonly #dependencies: ThreadDependencies;
  readonly #number: number;
  /** By crawl, how the thread has crashed while it loaded that spider, since it last succeeded. */
  readonly #crashesInLoading = new Map<string, string[]>();
  /** It has loaded a spider whose pipelines open or close something. */
  #holdsPipelines = false;
  #onPipelinesClosed = (): void => {};
  #thread!: SafeWorker;

  constructor(dependencies: ThreadDependencies, number: number) {
    this.#dependencies = dependencies;
    this.#number = number;
    this.over = this.#keepRunning();
  }

  /** Resolves once they are closed, or the thread has ended. */
  closePipelines(crawl: string): Promise<void> {
    const closed = new Promise<void>((resolve) => (this.#onPipelinesClosed = resolve));
    this.#thread.postMessage({ kind: 'close-pipelines', crawl } satisfies Instruction);
    return Promise.race([closed, this.over.catch(() => {})]);
  }

  async #keepRunning(): Promise<void> {
    const { interrupted, dismissed, reporter } = this.#dependencies;
    for (;;) {
      const crash = await this.#run();
      if (crash === undefined || interrupted.aborted || dismissed.aborted) return;
      const outcome = this.#holdsPipelines
        ? 'no item is lost, but its pipelines open again, so check any file that they write'
        : 'nothing is lost';
      reporter.say(`The worker ${crash}. Starting it again: ${outcome}.`);
    }
  }

  #unloadable(): Map<string, string> {
    const repeated = [...this.#crashesInLoading].filter(([, crashes]) => crashes.length >= CRASHES_IN_LOADING);
    return new Map(repeated.map(([crawl, crashes]) => [crawl, crashes.at(-1)!]));
  }

  /** Resolves to what went wrong, if it is worth another try. */
  #run(): Promise<string | undefined> {
    const { assignment, reporter, interrupted, dismissed } = this.#dependencies;
    const heartbeat = sharedIntegers(1).fill(START_MS);
    const unloadable = this.#unloadable();
    const thread = startThread({ ...assignment, number: this.#number, heartbeat, unloadable } satisfies ThreadData);
    this.#thread = thread;
    // Standard output is for data, so a spider's console.log goes with the log.
    thread.stdout.on('data', (chunk: Buffer) => reporter.say(chunk.toString().replace(/\n$/, '')));

    let isReady = false;
    const loading = new Set<string>();
    let ending: { crash?: string; fatal?: Error } | undefined;
    const end = (how: typeof ending): void => {
      ending ??= how;
      void thread.terminate();
    };
    // Counting our own ticks, rather than reading the time, keeps a laptop's sleep from looking like a hang.
    let stopLeftMs = STOP_MS;
    const watch = setInterval(() => {
      if (Atomics.sub(heartbeat, 0, CHECK_MS) <= 0) end({ crash: 'hung for longer than callbackTimeoutMs' });
      if (interrupted.aborted && (stopLeftMs -= CHECK_MS) <= 0) end({});
    }, CHECK_MS);
    const instruct = (instruction: Instruction): void => thread.postMessage(instruction);
    const stop = (): void => instruct({ kind: 'stop' });
    for (const signal of [interrupted, dismissed]) signal.addEventListener('abort', stop);
    if (interrupted.aborted) stop();

    thread.on('message', (report: ThreadMessage) => {
      if (report.kind === 'joining')
        instruct({ ...report, kind: 'pool', cells: this.#dependencies.poolFor(report.crawl) });
      else if (report.kind === 'loading') loading.add(report.crawl);
      else if (report.kind === 'loaded')
        for (const kept of [loading, this.#crashesInLoading]) kept.delete(report.crawl);
      else if (report.kind === 'ready') isReady = true;
      else if (report.kind === 'holds-pipelines') this.#holdsPipelines = true;
      else if (report.kind === 'finishing')
        void this.#dependencies.closePipelines(report.crawl).then(() => instruct({ kind: 'may-finish' }));
      else if (report.kind === 'pipelines-closed') this.#onPipelinesClosed();
      else if (report.kind === 'log') reporter.log(report.line);
      else if (report.kind === 'done') ending = {};
      else end({ fatal: errorOf(report) });
    });
    thread.on('error', (error) => {
      ending ??= isReady || loading.size > 0 ? { crash: `died (${messageOf(error)})` } : { fatal: error };
    });
    return new Promise((resolve, reject) => {
      thread.on('exit', (status) => {
        clearInterval(watch);
        for (const signal of [interrupted, dismissed]) signal.removeEventListener('abort', stop);
        this.#onPipelinesClosed();
        this.#dependencies.onExit(this.#number);
        if (ending?.fatal) return reject(ending.fatal);
        const crash = ending ? ending.crash : `exited with status ${status}`;
        const earlier = this.#crashesInLoading;
        if (crash) for (const crawl of loading) earlier.set(crawl, [...(earlier.get(crawl) ?? []), crash]);
        resolve(crash);
      });
    });
  }
}

function errorOf({ problem, stack, hint, code }: Extract<ThreadMessage, { kind: 'fatal' }>): Error {
  return stack ? Object.assign(new Error(word(problem)), { stack }) : new BackendError(problem, { hint, code });
}
