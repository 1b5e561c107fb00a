import { isOversized } from '../engine/rows.ts';
import type { Request } from '../spider/request.ts';
import { readSeeds, type SeedProblem } from './index.ts';

/** The seeds of a list that fit in a row. Each line that is left out gets a complaint, which calls the list `title`. */
export async function* usableSeeds(
  source: string,
  title: string,
  complain: (message: string) => void,
): AsyncIterable<Request> {
  const onProblem = ({ line, message }: SeedProblem): void => complain(`${title}, line ${line}: ${message}`);
  for await (const seed of readSeeds(source, { onProblem })) {
    if (isOversized(seed)) complain(`${title}: the row of ${seed.url.slice(0, 200)} is too large.`);
    else yield seed;
  }
}
