import { flag } from './kinds.ts';

export const standingSettings = {
  standing: flag(false, 'When nothing is left to fetch, wait for more seeds until the crawl is stopped.'),
};
