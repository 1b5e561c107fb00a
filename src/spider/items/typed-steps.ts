// How the type of an item follows from one step of `pipelines` to the next.
import type { Item } from './item.ts';
import type { PipelineStep } from './pipeline.ts';

declare const MORE_FIELDS: unique symbol;

/** An item of which nothing is known. A spread loses the index signature, and keeps the mark. */
interface UnknownItem {
  [field: string]: unknown;
  readonly [MORE_FIELDS]?: true;
}

/** An item that the compiler could not follow, and so raises no false alarm about. */
// oxlint-disable-next-line typescript/no-explicit-any
type UncheckedItem = Record<string, any>;

/** What the next step gets, from one that got `Input` and returned `Result`. */
type ItemAfter<Input, Result> = unknown extends Result
  ? 0 extends 1 & Result
    ? UncheckedItem
    : Input
  : [Result] extends [never]
    ? Input
    : Item extends Result
      ? UnknownItem
      : PassedOn<Input, Result>;

type PassedOn<Input, Result> = Result extends void
  ? Input
  : Result extends Item
    ? [Exclude<keyof Result, keyof Item>] extends [never]
      ? UnknownItem
      : typeof MORE_FIELDS extends keyof Result
        ? Result & UnknownItem
        : AsRecord<Result>
    : never;

/** An interface is no `Record<string, unknown>`, which a step for any item takes. A list of its fields is. */
type AsRecord<Shape, Fields = { [Field in keyof Shape]: Shape[Field] }> =
  Shape extends Record<string, unknown> ? Shape : Fields extends Shape ? Fields : Shape;

type ItemAfterAll<Input, Results> = Results extends [infer Result, ...infer Rest]
  ? ItemAfterAll<ItemAfter<Input, Result>, Rest>
  : Input;

/** A step that states its own input, which is taken on trust where nothing else is known. */
type TrustedStep = CallableFunction | { process?: CallableFunction };

type Step<Input, Result> = PipelineStep<NoInfer<Input>, Result> | (string extends keyof Input ? TrustedStep : never);

/**
 * A to G are what the steps return. Each needs a type parameter, which is settled before the next step is read.
 * It is no tuple, so that a list which is made elsewhere or spread in fits too.
 */
type Steps<First, A, B, C, D, E, F, G> = readonly Step<UncheckedItem, unknown>[] & {
  readonly 0?: Step<First, A>;
  readonly 1?: Step<ItemAfterAll<First, [A]>, B>;
  readonly 2?: Step<ItemAfterAll<First, [A, B]>, C>;
  readonly 3?: Step<ItemAfterAll<First, [A, B, C]>, D>;
  readonly 4?: Step<ItemAfterAll<First, [A, B, C, D]>, E>;
  readonly 5?: Step<ItemAfterAll<First, [A, B, C, D, E]>, F>;
  readonly 6?: Step<ItemAfterAll<First, [A, B, C, D, E, F]>, G>;
  readonly 7?: Step<ItemAfterAll<First, [A, B, C, D, E, F, G]>, unknown>;
};

export interface WithPipelines<Callbacks, A, B, C, D, E, F, G> {
  /** What each item goes through before it is stored, in this order: functions, schemas and Pipelines. */
  pipelines?: Steps<[keyof Callbacks] extends [never] ? UnknownItem : UncheckedItem, A, B, C, D, E, F, G>;
}

/**
 * Gives each step the type of the item that the one before it passes on. A spider does that itself unless it has a
 * type argument, since TypeScript then infers nothing else in that call.
 */
export function definePipelines<A, B, C, D, E, F, G>(
  steps: Steps<UnknownItem, A, B, C, D, E, F, G>,
): readonly PipelineStep[] {
  return steps as readonly PipelineStep[];
}
