import { settingsOf, type Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Recipient } from '../../engine/following.ts';
import { pictureFrom } from '../records.ts';
import { gatherFinds } from './gather.ts';
import { presentMatcher, Sifter } from './sift.ts';

export async function openRecipient(engine: Engine, crawl: Crawl): Promise<Recipient> {
  const matcher = await presentMatcher(engine.backend);
  const sifter = new Sifter(engine, crawl, matcher);
  const isIdle = !matcher && settingsOf(crawl).keepImages === 'all';
  return {
    async take(items, signal) {
      if (!isIdle) await sifter.sift(items.map(pictureFrom), signal);
    },
    async complete(finished) {
      await gatherFinds(engine.backend, finished);
      await sifter.sweep();
    },
    close: async () => {},
  };
}
