import pMap from 'p-map';
import { readStatistics, total } from '../../engine/counters.ts';
import { listCrawls, type Crawl } from '../../engine/crawls.ts';
import { isBreached } from '../../engine/verdict.ts';
import { describeSink } from '../../output/sinks/spec.ts';
import type { Statistics } from '../../spider/statistics.ts';
import { readItemReport, type ItemReport } from '../item-summary.ts';
import { hasNoState, inPlace, onCrawl, placeName } from '../place.ts';
import type { PlaceOptions } from '../options.ts';
import { summarise } from '../summary.ts';
import { printable, say } from '../terminal.ts';

type Status = ReturnType<typeof statusOf>;

const print = (text: string): void => void process.stdout.write(`${text}\n`);

export async function status(name: string | undefined, options: PlaceOptions & { json?: boolean }): Promise<void> {
  if (name !== undefined) {
    return onCrawl(name, options, async (engine, crawl) => {
      if (!options.json) return print(printable(await summarise(engine, crawl)));
      const { records } = engine.backend;
      const [statistics, report] = await Promise.all([readStatistics(records, crawl), readItemReport(records, crawl)]);
      print(JSON.stringify({ ...statusOf(crawl, statistics), ...detailsOf(report) }, null, 2));
    });
  }
  let all: Status[] = [];
  if (!hasNoState(options)) {
    await inPlace(options, async ({ engine: { backend } }) => {
      const read = async (crawl: Crawl): Promise<Status> =>
        statusOf(crawl, await readStatistics(backend.records, crawl));
      all = await pMap(await listCrawls(backend.records), read, { concurrency: 16 });
    });
  }
  if (options.json) print(JSON.stringify(all, null, 2));
  else if (all.length > 0) print(table(all));
  else say(`There are no crawls in ${placeName(options)}. Start one with \`dragline crawl <URL>\`.`);
}

function statusOf(crawl: Crawl, statistics: Statistics) {
  const { id, spider, state, args, finish } = crawl;
  return {
    id,
    spider,
    state,
    reason: finish?.reason ?? crawl.stop?.reason ?? null,
    args,
    startedAt: new Date(crawl.startedAt).toISOString(),
    finishedAt: finish ? new Date(finish.at).toISOString() : null,
    ...statistics,
    checks: crawl.checks && finish?.verdict ? { passed: !isBreached(crawl), ...finish.verdict } : null,
  };
}

function detailsOf({ census, drops, deliveries, problems }: ItemReport) {
  return {
    filled: census.filled,
    dropExamples: drops,
    sinks: deliveries.map(({ spec, state, rejected }) => ({ sink: describeSink(spec), state, rejected })),
    deliveryProblems: problems,
  };
}

function table(statuses: Status[]): string {
  const rows = statuses.map(({ id, state, reason, pages, items, queued, failed, checks }) => [
    id,
    checks?.passed === false
      ? `${state} (failed checks)`
      : reason && reason !== 'finished'
        ? `${state} (${reason})`
        : state,
    ...[pages, items, queued, total(failed)].map((count) => count.toLocaleString('en')),
  ]);
  const lines = [['CRAWL', 'STATE', 'PAGES', 'ITEMS', 'QUEUED', 'FAILED'], ...rows];
  const widths = lines[0]!.map((_, column) => Math.max(...lines.map((cells) => cells[column]!.length)));
  const aligned = (cell: string, column: number): string => cell[column < 2 ? 'padEnd' : 'padStart'](widths[column]!);
  return lines.map((cells) => cells.map(aligned).join('  ')).join('\n');
}
