import { readStatistics, total } from '../../engine/counters.ts';
import type { Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { counted } from '../../text/figures.ts';

/** The rate is taken over this long. */
const WINDOW_MS = 10_000;

/** Makes one crawl's progress lines. */
export class Progress {
  readonly #engine: Engine;
  #samples: { at: number; pages: number }[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async line(crawl: Crawl): Promise<string> {
    const { pages, items, images, queued, failed, droppedItems } = await readStatistics(
      this.#engine.backend.records,
      crawl,
    );
    const at = this.#engine.clock.now();
    this.#samples = [...this.#samples.filter((sample) => at - sample.at <= WINDOW_MS), { at, pages }];
    const [first] = this.#samples;
    const rate = (1000 * Math.max(0, pages - first!.pages)) / Math.max(1, at - first!.at);
    return [
      counted(pages, 'page'),
      `${rate.toFixed(rate < 10 ? 1 : 0)}/s`,
      counted(items, 'item'),
      ...(total(droppedItems) > 0 ? [`${total(droppedItems).toLocaleString('en')} dropped`] : []),
      ...(images > 0 ? [counted(images, 'picture')] : []),
      `${queued.toLocaleString('en')} queued`,
      `${total(failed).toLocaleString('en')} failed`,
      ...(crawl.state === 'running' ? [] : [crawl.state]),
      ...(crawl.outageSince ? ['waiting for the network'] : []),
    ].join(' · ');
  }
}
