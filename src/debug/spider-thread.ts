import { Worker, type MessagePort } from 'node:worker_threads';
import { DraglineError } from '../errors.ts';
import type { CompiledSpider } from '../loader/import.ts';
import { described } from '../runner/guarded.ts';
import type { Request } from '../spider/request.ts';
import type { Response } from '../spider/response.ts';
import type { Settings } from '../spider/settings/index.ts';
import type { Layers } from '../spider/settings/layers.ts';
import { lendHome, type Lent } from './home-port.ts';
import type { Fetched, Kept, Lineage, Run } from './results.ts';
import type { Selected, Selecting } from './select.ts';

const LOADING_MS = 30_000;
const FETCHING_MS = 300_000;
const SELECTING_MS = 10_000;
/** Lets a callback that can notice its time limit say so itself. */
const SLACK_MS = 2000;
const MEMORY_MB = 2048;

export interface Loading {
  compiled: CompiledSpider;
  layers: Layers;
  args?: Record<string, string>;
  pipelines?: boolean;
}

export interface Outline {
  name: string;
  callbacks: string[];
  /** The names of the arguments that it declares. */
  args: string[];
}

export type Call =
  | { load: Loading; home?: MessagePort }
  | { outline: true }
  | { firstRequest: true }
  | { fetch: Request; link?: Lineage }
  | { run: Kept }
  | { select: Selecting }
  | { finish: true };
export type Reply = { value: unknown } | { error: string };

/** A Buffer crosses between threads as a plain array of bytes. */
export function withBuffer<Holder extends { response?: Response }>(holder: Holder): Holder {
  const { response } = holder;
  return { ...holder, response: response && { ...response, body: Buffer.from(response.body) } };
}

/**
 * Runs one version of a spider where an endless loop can be ended. Starting takes longer than all the rest, so start
 * one before it is needed. It takes one call at a time, and a call rejects only with a DraglineError.
 */
export class SpiderThread {
  readonly #worker: Worker;
  #settle: ((reply: Reply) => void) | undefined;
  #fault: string | undefined;
  #callbackTimeoutMs = 0;

  /** `onOutput` gets what the spider prints. */
  constructor(onOutput: (text: string) => void) {
    this.#worker = new Worker(new URL('spider-thread-main.js', import.meta.url), {
      stdout: true,
      stderr: true,
      resourceLimits: { maxOldGenerationSizeMb: MEMORY_MB },
    });
    for (const stream of [this.#worker.stdout, this.#worker.stderr]) stream.setEncoding('utf8').on('data', onOutput);
    this.#worker
      .on('message', (reply: Reply) => this.#settle?.(reply))
      .on('error', (error) => this.#fail(`The spider crashed: ${described(error)}`))
      .on('exit', () => this.#fail('The spider ended its own thread, as process.exit() does.'));
  }

  get isAlive(): boolean {
    return this.#fault === undefined;
  }

  /** Gives the settings in force. `home` has the blocked domains and the secrets, which fetching needs. */
  async load(loading: Loading, home?: Lent): Promise<Settings> {
    const tooSlow = `The spider was still loading after ${LOADING_MS / 1000} s.`;
    const settings = await this.#call<Settings>({ load: loading, home: home && lendHome(home) }, LOADING_MS, tooSlow);
    this.#callbackTimeoutMs = settings.callbackTimeoutMs;
    return settings;
  }

  outline(): Promise<Outline> {
    return this.#call({ outline: true }, LOADING_MS, 'The spider keeps its thread busy.');
  }

  firstRequest(): Promise<Request | undefined> {
    const tooSlow = `start() ran for longer than callbackTimeoutMs (${this.#callbackTimeoutMs}).`;
    return this.#call({ firstRequest: true }, this.#callbackTimeoutMs + SLACK_MS, tooSlow);
  }

  async fetch(request: Request, link?: Lineage): Promise<Fetched> {
    const tooSlow = `${request.url} had not been fetched after ${FETCHING_MS / 60_000} minutes.`;
    return withBuffer(await this.#call<Fetched>({ fetch: request, link }, FETCHING_MS, tooSlow));
  }

  /** This needs no spider. */
  select(selecting: Selecting): Promise<Selected> {
    return this.#call({ select: selecting }, SELECTING_MS, `The selector ran for over ${SELECTING_MS / 1000} s.`);
  }

  run({ request, response, problem, depth, site }: Kept): Promise<Run> {
    const tooSlow = `The callback for ${request.url} ran for longer than callbackTimeoutMs (${this.#callbackTimeoutMs}).`;
    const kept = { request, response, problem, depth, site };
    return this.#call({ run: kept }, this.#callbackTimeoutMs + SLACK_MS, tooSlow);
  }

  /** Closes the spider's pipelines, and waits for all that it has printed. */
  finish(): Promise<void> {
    return this.#call({ finish: true }, this.#callbackTimeoutMs + SLACK_MS, 'The spider’s pipelines did not close.');
  }

  async end(why = 'The run was ended.'): Promise<void> {
    this.#fail(why);
    await this.#worker.terminate();
  }

  #fail(why: string): void {
    this.#fault ??= why;
    this.#settle?.({ error: this.#fault });
  }

  async #call<Value>(call: Call, timeoutMs: number, tooSlow: string): Promise<Value> {
    if (this.#fault) throw new DraglineError(this.#fault);
    const timer = setTimeout(() => void this.end(tooSlow), timeoutMs);
    const reply = await new Promise<Reply>((resolve) => {
      this.#settle = resolve;
      this.#worker.postMessage(call, 'home' in call && call.home ? [call.home] : []);
    });
    clearTimeout(timer);
    if ('error' in reply) throw new DraglineError(reply.error);
    return reply.value as Value;
  }
}
