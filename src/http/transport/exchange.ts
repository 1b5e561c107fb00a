import { RequestError } from '../../errors.ts';
import type { Response } from '../../spider/response.ts';
import type { Deadline } from '../deadline.ts';
import { tooLarge } from '../network/failures.ts';
import type { BodyBudget } from './budget.ts';
import {
  connectionLost,
  type Connection,
  type Flow,
  type Outgoing,
  type RawHeaders,
  type Receiver,
} from './connection.ts';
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

/** One request and its response, within the limits on size and time. */
export class Exchange implements Receiver {
  head: Head | undefined;
  /** Whether the body was cut at its limit, which leaves the connection unusable. */
  wasCut = false;
  readonly #limit: BodyLimit;
  readonly #budget: BodyBudget;
  readonly #events: ExchangeEvents;
  #chunks: Buffer[] = [];
  #size = 0;
  #isHeadRequest = false;
  /** NaN if the server does not say. */
  #declaredSize = NaN;
  #nextTrial = FIRST_TRIAL_BYTES;
  #flow: Flow | undefined;
  #settle: { resolve(body: Buffer): void; reject(error: unknown): void } | undefined;

  constructor(limit: BodyLimit, budget: BodyBudget, events: ExchangeEvents) {
    this.#limit = limit;
    this.#budget = budget;
    this.#events = events;
  }

  get wasWritten(): boolean {
    return this.#flow !== undefined;
  }

  /** Resolves to the body as it was sent. */
  run(connection: Connection, request: Outgoing, deadline: Deadline): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      deadline.throwIfExpired();
      this.#settle = { resolve, reject };
      this.#isHeadRequest = request.method === 'HEAD';
      deadline.onExpiry = (reason) => this.onError(reason);
      connection.send(request, this);
    });
  }

  onWritten(flow: Flow): void {
    this.#flow = flow;
    this.#events.written();
  }

  onHead(status: number, raw: RawHeaders): void {
    if (!this.#settle) return;
    const { headers, setCookies } = readHeaders(raw);
    this.head = { status, headers, setCookies };
    this.#events.heard(this.head);
    const hasBody = !this.#isHeadRequest && status !== 204 && status !== 304;
    const size = (this.#declaredSize = hasBody ? Number(headers['content-length']) : 0);
    const { maxBytes, cut } = this.#limit;
    if (size > maxBytes && !cut) {
      this.onError(tooLarge(`The body has ${size.toLocaleString('en')} bytes, which is`, maxBytes, 'maxBodyBytes'));
    }
  }

  onData(chunk: Buffer): void {
    if (!this.#settle) return;
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    const { maxBytes, cut } = this.#limit;
    if (this.#size > maxBytes) {
      this.wasCut = true;
      return cut ? this.#finish() : this.onError(tooLarge('The body is', maxBytes, 'maxBodyBytes'));
    }
    this.#budget.grew(this.#flow!, this.#size);
    if (this.#size >= this.#nextTrial && !cut) this.#tryDecompressing();
  }

  onEnd(): void {
    if (this.#size < this.#declaredSize) this.onError(connectionLost());
    else this.#finish();
  }

  onError(error: unknown): void {
    this.#settle?.reject(error);
    this.#letGo();
  }

  #tryDecompressing(): void {
    this.#nextTrial = Infinity;
    const { headers } = this.head!;
    const size = this.#size;
    if (!isCompressed(headers) || this.#declaredSize < size * 4) return;
    const goOn = (): void => {
      this.#nextTrial = size * 4;
      if (this.#settle) this.#flow!.resume();
    };
    this.#flow!.pause();
    decompress(Buffer.concat(this.#chunks), headers, { ...this.#limit, partial: true }).then(goOn, (error: unknown) =>
      // Any other fault may lie in the stream's being unfinished, and will show again at the end if not.
      error instanceof RequestError && error.reason === 'too-large' ? this.onError(error) : goOn(),
    );
  }

  #finish(): void {
    this.#settle?.resolve(Buffer.concat(this.#chunks, Math.min(this.#size, this.#limit.maxBytes)));
    this.#letGo();
  }

  #letGo(): void {
    this.#settle = undefined;
    this.#chunks = [];
    if (this.#flow) this.#budget.ended(this.#flow);
  }
}
