import type { Request } from '../../spider/request/request.ts';
import type { Response } from '../../spider/response.ts';
import type { CallbackOutcome } from '../handler.ts';

/** Other threads that can run a spider's callbacks and pipelines. The features' hooks stay in the worker's own. */
export interface CallbackThreads {
  /** Undefined if no thread has room. It resolves to nothing if the thread was lost, or the signal has aborted. */
  offer(job: CallbackJob, signal: AbortSignal): Promise<CallbackReport | undefined> | undefined;
  /** A callback begins in the worker's own thread. The function that this gives is called at its end. */
  timeHere(): () => void;
  close(): void;
}

export interface CallbackJob {
  request: Request;
  depth: number;
  response: Response;
}

export interface CallbackReport
  extends Pick<CallbackOutcome, 'given' | 'error'>, Required<Pick<CallbackOutcome, 'items' | 'drops' | 'requests'>> {
  hasToldDepth: boolean;
}
