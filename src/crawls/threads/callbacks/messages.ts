// What a worker's thread and its callback threads say to each other.
import type { Records } from '../../../backend/ports.ts';
import type { CallbackJob, CallbackReport } from '../../../engine/callbacks/callback-threads.ts';
import type { Crawl } from '../../../engine/crawl/crawls.ts';
import type { CompiledSpider } from '../../../spider/loader/import.ts';
import type { LogLine } from '../../../spider/logger.ts';
import { RequestError, Unwanted } from '../../../util/errors.ts';

export interface CallbackThreadData {
  crawl: Crawl;
  /** Unless the spider is built in or written as data. */
  compiled: CompiledSpider | undefined;
}

/** What a spider's `store` calls. A callback thread has no backend, so the worker's thread does these for it. */
export const STORE_CALLS = ['get', 'put', 'swap', 'delete'] as const satisfies (keyof Records)[];

export type ToCallbackThread =
  | { kind: 'run'; id: number; job: CallbackJob }
  | { kind: 'abort'; id: number }
  | { kind: 'stored'; id: number; result: unknown };

export type FromCallbackThread =
  | { kind: 'ready' }
  /** With no report, the worker's thread is to run the callback itself. */
  | { kind: 'ran'; id: number; report?: Omit<CallbackReport, 'error'>; error?: PlainError }
  | { kind: 'store'; id: number; call: (typeof STORE_CALLS)[number]; given: unknown[] }
  | { kind: 'log'; line: LogLine };

/** A RequestError would lose its class and its fields on the way. */
interface PlainError extends Pick<RequestError, 'reason' | 'message' | 'retryable' | 'status'> {
  isUnwanted: boolean;
  /** Its own, and then those of its causes. They tell where in the spider it arose. */
  stacks: (string | undefined)[];
}

const MOST_CAUSES = 5;

export function plainError(error: RequestError): PlainError {
  const { reason, message, retryable, status } = error;
  const stacks = [];
  for (let one: unknown = error; one instanceof Error && stacks.length < MOST_CAUSES; one = one.cause) {
    stacks.push(one.stack);
  }
  return { reason, message, retryable, status, isUnwanted: error instanceof Unwanted, stacks };
}

export function errorFrom({
  reason,
  message,
  isUnwanted,
  stacks: [stack, ...causes],
  ...rest
}: PlainError): RequestError {
  const cause = causes.reduceRight<Error | undefined>(
    (inner, own) => Object.assign(new Error(message, { cause: inner }), { stack: own }),
    undefined,
  );
  return Object.assign(new (isUnwanted ? Unwanted : RequestError)(reason, message, { ...rest, cause }), { stack });
}
