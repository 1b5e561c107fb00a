import type { Dispatcher } from 'undici';
import { RequestError } from '../../errors.ts';
import type { Response } from '../../spider/response.ts';
import type { Deadline } from '../deadline.ts';
import { tooLarge } from '../network/failures.ts';
import type { BodyBudget } from './budget.ts';
import type { Connection } from './connections.ts';
import { decompress, isCompressed } from './decompress.ts';
import { readHeaders } from './response-headers.ts';

export type Head = Pick<Response, 'status' | 'headers' | 'setCookies'>;

export interface BodyLimit {
  maxBytes: number;
  /** Keep the start of a longer body, instead of failing. */
  cut?: boolean;
}

export interface ExchangeEvents {
  written(): void;
  heard(head: Head): void;
}

/** From this size on, a compressed body is tried now and then as it arrives, so that a bomb need not arrive whole. */
const FIRST_TRIAL_BYTES = 200_000;

type Controller = Dispatcher.DispatchController;

/** One request and its response on one connection. */
export class Exchange implements Dispatcher.DispatchHandler {
  head: Head | undefined;
  written = false;
  /** Whether the body was cut at its limit, which leaves the connection unusable. */
  wasCut = false;
  readonly #connection: Connection;
  readonly #limit: BodyLimit;
  readonly #budget: BodyBudget;
  readonly #events: ExchangeEvents;
  #chunks: Buffer[] = [];
  #size = 0;
  #expectsBody = true;
  #nextTrial = FIRST_TRIAL_BYTES;
  #controller: Controller | undefined;
  #settle: { resolve(body: Buffer): void; reject(error: unknown): void } | undefined;

  constructor(connection: Connection, limit: BodyLimit, budget: BodyBudget, events: ExchangeEvents) {
    this.#connection = connection;
    this.#limit = limit;
    this.#budget = budget;
    this.#events = events;
  }

  /** Resolves to the body as it was sent. */
  run(request: Dispatcher.DispatchOptions, deadline: Deadline): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      deadline.throwIfExpired();
      this.#settle = { resolve, reject };
      this.#expectsBody = request.method !== 'HEAD';
      deadline.onExpiry = (reason) => this.#fail(reason);
      this.#connection.client.dispatch(request, this);
    });
  }

  onRequestStart(controller: Controller): void {
    this.#controller = controller;
    this.written = true;
    this.#connection.head?.expect();
    this.#events.written();
  }

  onResponseStart(_controller: Controller, status: number, raw: Parameters<typeof readHeaders>[0]): void {
    if (status < 200 || !this.#settle) return;
    const { headers, setCookies } = readHeaders(raw, !this.#connection.head);
    this.head = { status, headers, setCookies };
    this.#events.heard(this.head);
    if (status === 204 || status === 304) this.#expectsBody = false;
    const { maxBytes, cut } = this.#limit;
    const length = this.#declaredLength();
    if (length > maxBytes && !cut) {
      this.#fail(tooLarge(`The body has ${length.toLocaleString('en')} bytes, which is`, maxBytes, 'maxBodyBytes'));
    }
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    if (!this.#settle) return;
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    const { maxBytes, cut } = this.#limit;
    if (this.#size > maxBytes) {
      this.wasCut = true;
      return cut ? this.#finish() : this.#fail(tooLarge('The body is', maxBytes, 'maxBodyBytes'));
    }
    this.#budget.grew(controller, this.#size);
    if (this.#size >= this.#nextTrial && !cut) this.#tryDecompressing();
  }

  onResponseEnd(): void {
    // Over HTTP/2, undici reports a stream that broke off as one that ended.
    const brokeOff =
      !this.#connection.head && (this.#size < this.#declaredLength() || this.#connection.socket.destroyed);
    if (brokeOff) this.#fail(Object.assign(new Error('The stream broke off.'), { code: 'ECONNRESET' }));
    else this.#finish();
  }

  onResponseError(_controller: Controller, error: Error): void {
    this.#fail(error);
  }

  #declaredLength(): number {
    return this.#expectsBody ? Number(this.head?.headers['content-length']) : 0;
  }

  #tryDecompressing(): void {
    this.#nextTrial = Infinity;
    if (!isCompressed(this.head!.headers) || this.#declaredLength() < this.#size * 4) return;
    const size = this.#size;
    decompress(Buffer.concat(this.#chunks), this.head!.headers, { ...this.#limit, partial: true }).then(
      () => (this.#nextTrial = size * 4),
      (error: unknown) => error instanceof RequestError && error.reason === 'too-large' && this.#fail(error),
    );
  }

  #finish(): void {
    this.#settle?.resolve(Buffer.concat(this.#chunks, Math.min(this.#size, this.#limit.maxBytes)));
    this.#end();
  }

  #fail(error: unknown): void {
    this.#settle?.reject(error);
    this.#end();
  }

  #end(): void {
    this.#settle = undefined;
    this.#chunks = [];
    if (this.#controller) this.#budget.ended(this.#controller);
  }
}
