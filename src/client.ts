// What `dragline/client` exports. It stays apart from index.ts, which is bundled into every function.
import { inPlace, hasNoState, placeName } from './cli/place.ts';
import { isOpen, readCrawl, settingsOf, type Crawl } from './engine/crawls.ts';
import { crawlToFeed } from './engine/latest.ts';
import { isOversized } from './engine/rows.ts';
import { seedCrawl } from './engine/seeding.ts';
import { UsageError } from './errors.ts';
import { SeedSurvey } from './hosts/seed-survey.ts';
import { writeSeeds } from './lifecycle/seeds.ts';
import { defaultStateFolder } from './project/root.ts';
import { buildRequest } from './spider/build-request.ts';
import type { Request } from './spider/request.ts';
import { parseSeedUrl } from './spider/url.ts';

/** `data` reaches the spider as `page.data`. */
export type Seed = string | URL | { url: string | URL; data?: Record<string, unknown> };

/** The same as the options of the command line, with the same defaults. */
export interface ClientOptions {
  state?: string;
  backend?: 'local' | 'aws';
  stack?: string;
}

/**
 * Adds seeds to an open crawl, given by its id or its spider's name, and resolves to its id once they are safe.
 * It never starts a crawl, so that `dragline stop` is final however long a program goes on feeding.
 */
export async function addSeeds(
  crawl: string,
  seeds: Iterable<Seed> | AsyncIterable<Seed>,
  options: ClientOptions = {},
): Promise<string> {
  const { backend = 'local', state = defaultStateFolder(), stack = process.env.DRAGLINE_STACK ?? 'Dragline' } = options;
  if (backend !== 'local' && backend !== 'aws') throw new UsageError('The backend must be "local" or "aws".');
  if (typeof seeds === 'string') throw new UsageError('Give the seeds as a list, even if there is only one.');
  const place = { backend, state, stack };
  const closed = new UsageError(
    `"${crawl}" has no open crawl in ${placeName(place)}. Start one with \`dragline seed <spider> -s standing=true\`.`,
  );
  if (hasNoState(place)) throw closed;

  return inPlace(place, async ({ engine }) => {
    const { records } = engine.backend;
    const open = (found: Crawl | undefined): Crawl => {
      if (!found || !isOpen(found)) throw closed;
      return found;
    };
    const target = open(await crawlToFeed(records, crawl));
    const survey = await SeedSurvey.open(records, settingsOf(target), target);
    const { sources, count } = await writeSeeds(engine.backend, requestsFor(seeds), survey);
    // The seeds may have been long in coming.
    if (count > 0) open(await seedCrawl(engine, open(await readCrawl(records, target.id)), sources));
    return target.id;
  });
}

async function* requestsFor(seeds: Iterable<Seed> | AsyncIterable<Seed>): AsyncIterable<Request> {
  for await (const seed of seeds) {
    const { url, data } = typeof seed === 'object' && 'url' in seed ? seed : { url: seed, data: undefined };
    const request = buildRequest(parseSeedUrl(String(url)), { data });
    if (isOversized(request)) throw new UsageError(`The data of ${request.url.slice(0, 200)} is too large.`);
    yield request;
  }
}
