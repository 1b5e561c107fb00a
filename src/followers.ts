import type { Crawl } from './engine/crawls.ts';
import type { Engine } from './engine/engine.ts';
import type { Follower } from './engine/following.ts';
import type { FollowersOf } from './engine/rounds.ts';
import { sinkFollowers } from './runner/sinks.ts';

/** Each loads its heavy parts in `open`. A Lambda hands the one that it wants to `followCrawls`. */
const FACTORIES: FollowersOf[] = [
  // Databases.
  sinkFollowers,
];

/** All that reads a crawl's parts as they are stored. */
export function followersOf(engine: Engine, crawl: Crawl): Follower[] {
  return FACTORIES.flatMap((factory) => factory(engine, crawl));
}
