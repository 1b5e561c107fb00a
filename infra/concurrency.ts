import type { DraglineProps } from './props.ts';

/** All that a new account may have. */
const LOWEST_QUOTA = 10;
/** The least that an event source allows. */
const FEWEST = 2;

/** How many run at once. `rounds` counts the scheduled ones, and one that runs into the next minute. */
export function concurrencyOf({
  maxConcurrency,
  pictures,
  render,
}: DraglineProps): Record<'fetch' | 'render' | 'timers' | 'rounds', number> {
  const rounds = pictures ? 3 : 2;
  const usualRender = render ? FEWEST : 0;
  return {
    fetch: maxConcurrency ?? LOWEST_QUOTA - FEWEST - rounds - usualRender,
    render: (typeof render === 'object' ? render.maxConcurrency : undefined) ?? usualRender,
    timers: FEWEST,
    rounds,
  };
}
