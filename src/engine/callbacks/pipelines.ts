import type { Drop } from '../../spider/items/item.ts';
import {
  isSchema,
  type Issue,
  type ItemContext,
  type Pipeline,
  type PipelineStep,
  type Schema,
} from '../../spider/items/pipeline.ts';
import { isRequest } from '../../spider/request/build.ts';
import type { IsAbandoned } from '../../spider/store.ts';
import { BackendError, DraglineError, RequestError } from '../../util/errors.ts';
import { oneAtATime } from '../time.ts';
import type { Contexts } from './contexts.ts';
import { callWithin, described, timeoutError, type Limit } from './guarded.ts';

const ISSUES_SHOWN = 3;

/** Passes on what the schema makes of an item, and drops one that it refuses under the first field at fault. */
export function validation(schema: Schema): Pipeline {
  return {
    async process(item, { drop }) {
      const result = await schema['~standard'].validate(item);
      if (!result.issues) return result.value as object;
      const [field] = pathOf(result.issues[0]);
      const shown = result.issues.slice(0, ISSUES_SHOWN).map(issueText);
      return drop(field === undefined ? 'invalid' : `invalid ${field}`, shown.join('; '));
    },
  };
}

function pathOf(issue: Issue | undefined): string[] {
  return Array.from(issue?.path ?? [], (step) => String(typeof step === 'object' ? step.key : step));
}

function issueText(issue: Issue): string {
  return [pathOf(issue).join('.'), issue.message].filter(Boolean).join(': ');
}

/** How often a worker with no items looks whether another has finished the crawl. */
const LOOK_MS = 10_000;
const MAX_REASON_LENGTH = 60;

/** A crawl's finish is announced through a handler of its own, which must find those that this process has open. */
const openOnes = new Set<Pipelines>();

/** A spider's pipelines in one worker. They open for the first item, and close when the crawl or the worker ends. */
export class Pipelines {
  readonly #steps: Pipeline<object>[];
  readonly #contexts: Contexts;
  readonly #limit: Limit;
  readonly #inTurn = oneAtATime();
  /** How many of the steps are open. */
  #opened = 0;
  #inHand = 0;
  #cancelLooking: (() => void) | undefined;

  constructor(steps: readonly PipelineStep[], contexts: Contexts, limit: Limit) {
    this.#steps = steps.map(pipelineOf);
    this.#contexts = contexts;
    this.#limit = limit;
  }

  static async closeAll(crawl: string): Promise<void> {
    for (const pipelines of openOnes) if (pipelines.#contexts.crawl === crawl) await pipelines.close();
  }

  async run(
    item: object,
    url: string | undefined,
    isAbandoned?: IsAbandoned,
  ): Promise<{ item: object } | { drop: Drop }> {
    this.#inHand++;
    try {
      await this.#inTurn(() => this.#open());
      return await callWithin(this.#limit, this.#contexts.at(url, isAbandoned), (context, isLate) =>
        this.#process(item, { ...context, url }, () => isLate() || (isAbandoned?.() ?? false)),
      );
    } catch (cause) {
      if (cause instanceof BackendError || cause instanceof RequestError) throw cause;
      throw new RequestError('pipeline-error', described(cause), { cause });
    } finally {
      this.#inHand--;
    }
  }

  /** A batch of pages has been stored. A Lambda may be frozen after any batch, so it cannot wait and see. */
  async rest(): Promise<void> {
    if (this.#opened === 0) return;
    if (process.env.AWS_LAMBDA_FUNCTION_NAME) return this.close();
    this.#cancelLooking?.();
    this.#cancelLooking = this.#limit.clock.after(LOOK_MS, () => void this.#closeIfEnded());
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      // The batch that stores that item's page comes here again.
      if (this.#inHand > 0) return;
      this.#cancelLooking?.();
      const context = this.#contexts.at();
      while (this.#opened > 0) {
        try {
          await callWithin(this.#limit, context, (own) => this.#steps[--this.#opened]!.close?.(own));
        } catch (error) {
          context.log.error(`close() of pipeline ${this.#opened + 1} failed: ${described(error)}`);
        }
      }
      openOnes.delete(this);
    });
  }

  /** A lull is no reason to close, since `open` would run again, and may empty a file. */
  async #closeIfEnded(): Promise<void> {
    const hasEnded = await this.#contexts.hasEnded().catch(() => false);
    return hasEnded ? this.close() : this.rest();
  }

  async #process(
    given: object,
    shared: Omit<ItemContext, 'drop'>,
    isAbandoned: IsAbandoned,
  ): Promise<{ item: object } | { drop: Drop }> {
    let dropped: Drop | undefined;
    const drop = (reason: unknown, detail?: unknown): never => void (dropped ??= dropOf(reason, detail)) as never;
    const context = { ...shared, drop };
    let item = given;
    for (const [index, step] of this.#steps.entries()) {
      if (isAbandoned()) throw timeoutError(this.#limit.timeoutMs);
      const result: unknown = await step.process?.(item, context);
      if (dropped) return { drop: dropped };
      if (result !== undefined) item = checkedResult(result, index);
    }
    return { item };
  }

  /** If one fails, the next item tries again from that one. */
  async #open(): Promise<void> {
    for (; this.#opened < this.#steps.length; this.#opened++) {
      openOnes.add(this);
      await callWithin(this.#limit, this.#contexts.at(), (context) => this.#steps[this.#opened]!.open?.(context));
    }
  }
}

function pipelineOf(step: PipelineStep): Pipeline<object> {
  if (isSchema(step)) return validation(step);
  return (typeof step === 'function' ? { process: step } : step) as Pipeline<object>;
}

function dropOf(reason: unknown, detail: unknown): Drop {
  if (typeof reason !== 'string' || (detail !== undefined && typeof detail !== 'string')) {
    throw new DraglineError('drop() takes a reason and perhaps a detail, both as text, as in drop("no price").');
  }
  const label = reason
    .slice(0, MAX_REASON_LENGTH)
    .replaceAll(/[\s\p{Cc}\p{Cs}]+/gu, ' ')
    .trim();
  return { reason: label || 'dropped', detail: detail ?? (reason.length > MAX_REASON_LENGTH ? reason : undefined) };
}

function checkedResult(result: unknown, index: number): object {
  const isObject = typeof result === 'object' && result !== null;
  if (isObject && !isRequest(result) && !(Symbol.iterator in result || Symbol.asyncIterator in result)) return result;
  const given = isRequest(result) ? 'a request' : isObject ? 'a list' : result === null ? 'null' : `a ${typeof result}`;
  throw new DraglineError(`Pipeline ${index + 1} returned ${given}. Return one item, or call drop() to leave it out.`);
}
