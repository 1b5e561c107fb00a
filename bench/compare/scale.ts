import { serveShop } from '../shop-site.ts';
import { draglineCommand } from './crawlers.ts';
import { faultsOf, figuresOf, logTrial, ofRuns, whole, type Report } from './report.ts';
import { runTrial, SHOP_WORK, type Trial } from './trial.ts';

function change(from: number, to: number): string {
  return (to / from - 1).toLocaleString('en', { style: 'percent', signDisplay: 'always' });
}

/** Dragline on a shop, on one a tenth of its size, and resuming the larger after a kill halfway. */
export async function scale(pages: number, runs: number): Promise<Report> {
  const tenth = Math.ceil(pages / 10);
  const cases = [
    { name: `${whole(tenth)} pages`, pages: tenth },
    { name: `${whole(pages)} pages`, pages },
    { name: `${whole(pages)} pages, resumed after a kill halfway`, pages, killAt: pages / 2 },
  ].map((each) => ({ ...each, trials: [] as Trial[] }));

  for (let run = 1; run <= runs; run++) {
    for (const each of cases) {
      const shop = await serveShop({ pages: each.pages });
      each.trials.push(await runTrial(draglineCommand, shop, SHOP_WORK, each.killAt).finally(() => shop.close()));
      logTrial(`${each.name}, run ${run}`, each.trials.at(-1)!);
    }
  }

  const rows = cases.map(({ name, killAt, trials }, at) => {
    const figures = figuresOf(trials);
    const above = cases[at - 1] && figuresOf(cases[at - 1]!.trials);
    const cell = (key: keyof typeof figures): string =>
      whole(figures[key]) + (above ? ` (${change(above[key], figures[key])})` : '');
    // A resumed crawl fetches some of the pages and exports them all, so it has no speed to compare.
    const speeds = killAt ? ['', ''] : [cell('perSecond'), cell('perCpuSecond')];
    return [name, ...speeds, cell('peakMb'), faultsOf(trials) || 'none'];
  });
  const fetchedAgain = Math.max(...cases.at(-1)!.trials.map((trial) => trial.fetchedAgain));
  return {
    title: 'Dragline on a larger shop',
    rows: [['Crawl', 'Pages a second', 'Pages a CPU second', 'Peak MB', 'Faults, all runs'], ...rows],
    notes: [
      ofRuns(runs),
      'In brackets is the change from the row above.',
      `Resuming fetched at most ${whole(fetchedAgain)} pages again.`,
    ],
    sound: cases.every(({ trials }) => !faultsOf(trials)),
  };
}
