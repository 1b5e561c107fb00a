// What a spider may declare about its items: the pipelines that each goes through and, in checks.ts, what a finished
// crawl must live up to. The engine runs both. See docs/guides/items.md.
import { UsageError } from '../../util/errors.ts';
import type { SpiderContext } from '../context.ts';
import { isFunction } from '../shape.ts';
import type { Item } from './item.ts';

type Context = Omit<SpiderContext, 'request'>;

export interface ItemContext extends Context {
  /** The page that gave the item. It is absent for an item from `start()`. */
  readonly url: string | undefined;
  /** Leaves the item out. Drops are counted by `reason`, so keep it fixed, and put what varies in `detail`. */
  // Its result adds nothing to what a step passes on. A plain `never` would also say that the call does not return.
  readonly drop: <Nothing extends never = never>(reason: string, detail?: string) => Nothing;
}

/** One step between a callback and storage. `Output` is what `process` returns. */
export interface Pipeline<Input = Record<string, unknown>, Output = Item | undefined | void> {
  /** In each process or function, before the first item that it processes. */
  open?(context: Context): void | Promise<void>;
  /** Returns the item to pass on, or nothing to pass on the one that it was given. */
  process?(item: Input, context: ItemContext): Output | Promise<Output>;
  /** Where it was opened, when the crawl ends or the worker does. */
  close?(context: Context): void | Promise<void>;
}

/** As much of https://standardschema.dev as Dragline uses. */
export interface Schema<Output = unknown> {
  readonly '~standard': {
    readonly version: 1;
    readonly validate: (value: unknown) => Validation | Promise<Validation>;
    readonly types?: { readonly output: Output } | undefined;
  };
}

export interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** An entry of `pipelines`. A function stands for `process`. */
export type PipelineStep<Input = never, Output = unknown> =
  Schema<Output> | Pipeline<Input, Output> | NonNullable<Pipeline<Input, Output>['process']>;

/** Some libraries' schemas are functions. */
export function isSchema(step: unknown): step is Schema {
  return isFunction((step as Partial<Schema> | undefined)?.['~standard']?.validate);
}

/** Whether a step holds something between items, such as a file, of which a process should have only one. */
export function opensOrCloses(steps: readonly PipelineStep[]): boolean {
  return steps.some((step) => !isSchema(step) && ('open' in step || 'close' in step));
}

export function checkSteps(steps: readonly unknown[], subject: string): void {
  for (const [index, step] of steps.entries()) {
    const problem = problemWith(step);
    if (problem) throw new UsageError(`${subject}, pipeline ${index + 1}: ${problem}`);
  }
}

function problemWith(step: unknown): string | undefined {
  if (isSchema(step)) return undefined;
  if (isFunction(step)) {
    return /^class\b/.test(Function.prototype.toString.call(step)) ? 'this is a class. Add new before it.' : undefined;
  }
  const { open, process, close, processItem, process_item } = Object(step) as Record<string, unknown>;
  if (processItem ?? process_item) return 'name the method process.';
  const methods = [open, process, close].filter((method) => method !== undefined);
  if (methods.length > 0 && methods.every(isFunction)) return undefined;
  return 'expected a function, a Standard Schema, or an object with the methods open, process or close.';
}
