import type { Backend } from '../backend/ports.ts';
import { digest } from '../engine/rows.ts';
import { SeedWriter, SPIDER_START } from '../engine/seeding.ts';
import type { SeedSurvey } from '../hosts/seed-survey.ts';
import type { Request } from '../spider/request.ts';

/** Seeds that lie in blobs, ready for any number of crawls. */
export interface Seeds {
  sources: string[];
  /** Absent if the spider's own seeds are meant. */
  hash?: string;
  count: number;
}

export const OWN_SEEDS: Seeds = { sources: [SPIDER_START], count: 0 };

export async function writeSeeds(
  backend: Backend,
  seeds: Iterable<Request> | AsyncIterable<Request>,
  survey?: SeedSurvey,
): Promise<Seeds> {
  const writer = new SeedWriter(backend);
  for await (const seed of seeds) {
    survey?.add(seed);
    await writer.add(seed);
  }
  const sources = await writer.finish();
  const hash = digest(sources.join());
  survey?.end(hash);
  return { sources, hash, count: writer.count };
}
