import type { Clock } from '../backend/ports.ts';
import { BackendError, messageOf, RequestError } from '../errors.ts';
import { spiderPlace } from '../loader/place.ts';
import { scrapyMethodAdvice } from './scrapy-methods.ts';

export interface Limit {
  clock: Clock;
  timeoutMs: number;
  signal?: AbortSignal;
}

export function timeoutError(timeoutMs: number): RequestError {
  return new RequestError('callback-timeout', `The callback ran for longer than callbackTimeoutMs (${timeoutMs}).`);
}

/** Stops waiting for the spider's code when its time is up, or the worker must let go. */
export function withinLimit<Result>(work: Promise<Result>, { clock, timeoutMs, signal }: Limit): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (error: unknown): void => {
      cleanUp();
      reject(error);
    };
    const abort = (): void => giveUp(new Interruption());
    const cancel = clock.after(timeoutMs, () => giveUp(timeoutError(timeoutMs)));
    const cleanUp = (): void => {
      cancel();
      signal?.removeEventListener('abort', abort);
    };
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(cleanUp).catch(reject);
    if (signal?.aborted) abort();
  });
}

class Interruption extends Error {}

/** What the spider's code threw, as the failure of one request. Throws again what is not the spider's fault. */
export function blame(error: unknown): RequestError {
  if (error instanceof BackendError || error instanceof Interruption) throw error;
  if (error instanceof RequestError) return error;
  return new RequestError('callback-error', described(error), { cause: error });
}

export function described(error: unknown): string {
  const place = spiderPlace(error);
  return `${place ? `${place}: ` : ''}${explained(error)}`;
}

/** What went wrong, without where. */
export function explained(error: unknown): string {
  const message = messageOf(error);
  const kind =
    error instanceof Error && /^(Type|Range|Reference|Syntax|URI)Error$/.test(error.name) ? `${error.name}: ` : '';
  return kind + message + scrapyMethodAdvice(message);
}
