import { inBrief } from '../journal/coverage.ts';
import { gapsIn, type Searched } from '../pictures/report/searched.ts';
import type { PlaceOptions } from './options.ts';
import { commandLine } from './place.ts';
import { counted } from './terminal.ts';

const CRAWLS_NAMED = 3;

/** Goes with every count of finds, so that "no finds" is not taken for more than it is. */
export function coverageLines(searched: Searched, options: PlaceOptions): string[] {
  const { sites, caveats } = searched;
  const withGaps = [...new Set(gapsIn(searched).map(({ crawl }) => crawl))].slice(0, CRAWLS_NAMED);
  return [
    ...(sites.length > 0 ? [`Coverage of ${counted(sites.length, 'site')}: ${inBrief(sites)}.`] : []),
    ...withGaps.map(
      (crawl) => `Copies may have been missed. To see where: ${commandLine(`coverage ${crawl}`, options)}`,
    ),
    ...caveats,
  ];
}
