import type { RequestError } from '../errors.ts';
import type { Answer } from './answer.ts';
import type { Logger } from './logger.ts';
import type { Request } from './request.ts';
import type { Response } from './response.ts';
import type { Text } from './secret.ts';
import type { Settings } from './settings/index.ts';

/** A middleware's own copy of the request, which it may change. */
export type OutgoingRequest = Request & { headers: Record<string, Text> };

/** An Answer whose `response` and `error` can be read without first looking at its `kind`. */
export type MiddlewareAnswer = Answer & { response?: Response; error?: RequestError };

/** Passes the request on, by default the one in hand. A failed fetch is an answer too, not an exception. */
export type Next = (request?: Request) => Promise<MiddlewareAnswer>;

export interface MiddlewareContext {
  readonly crawl: string;
  readonly settings: Settings;
  readonly log: Logger;
  /** Answers without fetching. The status is 200 unless given. */
  respond(
    this: void,
    body: string | Uint8Array,
    options?: { status?: number; headers?: Record<string, string> },
  ): Answer;
  /** Fetches another request instead, as if redirected. */
  replace(this: void, request: Request): Answer;
  /** Ends the request as skipped. */
  drop(this: void, why?: string): Answer;
  /** Asks again after `afterMs`, without using up a retry. `found` are requests to make meanwhile. */
  later(this: void, afterMs: number, found?: Request[]): Answer;
}

/** Wraps each download. It returns what `next` gave, or an answer made with `context`. */
export type Middleware<Context = object> = (
  request: OutgoingRequest,
  next: Next,
  context: MiddlewareContext & Context,
) => Answer | Promise<Answer>;
