import { CRAWLERS, type CommandFor, type Crawler } from './crawlers.ts';
import { MissingToolchain } from './install.ts';
import { faultsOf, figuresOf, logTrial, ofRuns, whole, type Figures, type Report } from './report.ts';
import { runTrial, type Site, type Trial, type Work } from './trial.ts';

export type CrawlerName = keyof typeof CRAWLERS;

interface Entrant {
  name: CrawlerName;
  label: string;
  commandFor: CommandFor;
  trials: Trial[];
}

const COLUMNS: [keyof Figures, string][] = [
  ['perSecond', 'Pages a second'],
  ['perCpuSecond', 'Pages a CPU second'],
  ['peakMb', 'Peak MB'],
];

function enter(name: CrawlerName, notes: string[]): Entrant[] {
  const crawler = CRAWLERS[name];
  try {
    return [{ name, label: crawler.label, commandFor: crawler.prepare(), trials: [] }];
  } catch (error) {
    if (!(error instanceof MissingToolchain)) throw error;
    notes.push(`${crawler.label} is left out: ${error.message}.`);
    console.error(notes.at(-1));
    return [];
  }
}

function rowOf(entrant: Entrant, dragline: Entrant | undefined): string[] {
  const figures = figuresOf(entrant.trials);
  const ours = dragline && dragline !== entrant ? figuresOf(dragline.trials) : undefined;
  const cells = COLUMNS.map(
    ([key]) => whole(figures[key]) + (ours ? ` (${(ours[key] / figures[key]).toFixed(2)}×)` : ''),
  );
  return [entrant.label, ...cells, faultsOf(entrant.trials) || 'none'];
}

/** Every crawler does the same work on the site, in turns, so that a change in the machine's load falls on all. */
export async function sideBySide(
  title: string,
  site: Site,
  work: Work,
  names: CrawlerName[],
  runs: number,
): Promise<Report> {
  const leftOut: string[] = [];
  const able = names.filter((name) => (CRAWLERS[name] as Crawler).canDo?.({ ...work, hosts: site.hosts }) ?? true);
  const entrants = new Set(able.flatMap((name) => enter(name, leftOut)));
  let allFinished = true;
  for (let run = 1; run <= runs; run++) {
    for (const entrant of run % 2 === 1 ? [...entrants] : [...entrants].reverse()) {
      try {
        entrant.trials.push(await runTrial(entrant.commandFor, site, work));
        logTrial(`${entrant.label}, run ${run}`, entrant.trials.at(-1)!);
      } catch (error) {
        console.error(`  ${entrant.label}, run ${run}: ${(error as Error).message}`);
        leftOut.push(`${entrant.label} is left out: it failed in run ${run}.`);
        entrants.delete(entrant);
        allFinished = false;
      }
    }
  }

  const dragline = [...entrants].find(({ name }) => name === 'dragline');
  const hosts = site.hosts.length === 1 ? 'one host' : `${site.hosts.length} hosts`;
  return {
    title,
    rows: [
      ['Crawler', ...COLUMNS.map(([, heading]) => heading), 'Faults, all runs'],
      ...Array.from(entrants, (entrant) => rowOf(entrant, dragline)),
    ],
    notes: [
      `${whole(site.pages)} pages on ${hosts}, ${work.concurrency} requests at once and ${work.perHost} for each host.`,
      ofRuns(runs),
      ...(dragline && entrants.size > 1 ? ['In brackets is Dragline’s figure divided by the peer’s.'] : []),
      ...leftOut,
    ],
    sound: allFinished && !(dragline && faultsOf(dragline.trials)),
  };
}
