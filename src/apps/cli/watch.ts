import { hasConsumersPending } from '../../crawls/features.ts';
import {
  completeDelivery,
  exportResult,
  noteExported,
  pendingSnapshots,
  runToEnd,
  type Outputs,
  type SpiderSpec,
} from '../../crawls/index.ts';
import { commandLine, type BackendOptions, type OpenBackend } from '../../crawls/open-backend.ts';
import { readCrawl, type Crawl } from '../../engine/crawl/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { endedAsPlanned } from '../../engine/keeper/verdict.ts';
import { folderOfStream } from '../../engine/parts/streams.ts';
import { MATCHING } from '../../features/copies/index.ts';
import { STANDARD_OUTPUT } from '../../io/feeds/destination.ts';
import { opensOrCloses } from '../../spider/items/pipeline.ts';
import type { Statistics } from '../../spider/statistics.ts';
import { DraglineError } from '../../util/errors.ts';
import { counted } from '../../util/text/figures.ts';
import { Progress } from './lines/progress.ts';
import { summarise } from './lines/summary.ts';
import { reportFeed } from './results.ts';
import { clearProgress, interruption, say, showProgress, terminal } from './terminal.ts';

/** Shows the crawl's progress until its end, or Ctrl-C. */
export async function watchToEnd(
  opened: OpenBackend,
  crawl: Crawl,
  { spider, compiled }: SpiderSpec,
  asked?: number,
): Promise<Crawl> {
  const needsOneThread = opened.options.backend === 'local' && opensOrCloses(spider.pipelines);
  if (needsOneThread && (asked ?? 1) > 1)
    say('This crawl works in one thread, so that its pipelines open and close once.');
  const progress = new Progress(opened.engine);
  const onProgress = async (current: Crawl): Promise<void> => showProgress(await progress.line(current));
  const threads = needsOneThread ? 1 : asked;
  return untilInterrupted((signal) =>
    runToEnd(opened, crawl, { signal, reporter: terminal, compiled, threads, onProgress }),
  ).finally(clearProgress);
}

/** Delivers and exports a crawl that has ended, says how it went, and picks the exit status. */
export async function showResult(opened: OpenBackend, ended: Crawl, outputs: Outputs): Promise<void> {
  const { engine, options } = opened;
  const { backend } = engine;
  if (hasConsumersPending(engine, ended)) showProgress('Finishing…');
  const { crawl, problems } = await completeDelivery(engine, ended).finally(clearProgress);
  say(await summarise(engine, crawl));

  const { statistics, doubt, isRejected } = await exportResult(backend, crawl, outputs, {
    onWarning: say,
    onWritten: reportFeed,
    onSpared: (path) => path !== STANDARD_OUTPUT && say(`Nothing was written to ${path}.`),
  });
  pointToResults(engine, crawl, statistics, outputs, options);
  if (statistics.images > 0 && crawl.finish?.followed?.includes(MATCHING)) {
    for (const line of await (await import('./lines/finds.ts')).summariseFinds(backend, crawl, options)) say(line);
    await takeSnapshots(opened, crawl);
  }
  await noteExported(backend.records, crawl, problems);

  if (isRejected) process.exitCode = 1;
  const complaints = [
    doubt !== undefined && adviceOnDoubt(crawl, doubt, statistics, options),
    problems.length > 0 && adviceOnDelivery(crawl, options),
    problems.length > 0 && engine.besideFunctions && 'The stack’s keeper also goes on trying by itself.',
  ].filter(Boolean);
  if (complaints.length > 0) throw new DraglineError(complaints.join('\n'));
}

/** Fetches the pages of a crawl's finds again, if they are still to be fetched. */
export async function takeSnapshots(opened: OpenBackend, crawl: Crawl): Promise<void> {
  const { engine, options } = opened;
  const visit = await pendingSnapshots(engine.backend.records, crawl);
  if (!visit) return;
  if (options.backend === 'aws')
    return say(`${visit.id} is taking snapshots of the finds’ pages, and needs no command.`);

  say('Taking snapshots of the finds’ pages…');
  await untilInterrupted((signal) => runToEnd(opened, visit, { signal, reporter: terminal })).catch(
    (error: unknown) => {
      if (!(error instanceof DraglineError)) throw error;
      say(error.message);
    },
  );
  const finish = (await readCrawl(engine.backend.records, visit.id))?.finish;
  if (!finish) return say(`Some snapshots are still to be taken. To go on: ${commandLine('work', options)}`);
  const missed = finish.problems.length > 0 || Object.keys(finish.tally).some((name) => name.startsWith('skipped/'));
  say(
    `Fetched ${counted(finish.tally.pages ?? 0, 'page')} again.${missed ? ' The report says why others could not be had.' : ''}`,
  );
}

/** Afterwards, Ctrl-C ends the program at once again. */
function untilInterrupted(work: (signal: AbortSignal) => Promise<Crawl>): Promise<Crawl> {
  return work(interruption()).finally(() => process.removeAllListeners('SIGINT').removeAllListeners('SIGTERM'));
}

function pointToResults(
  { backend }: Engine,
  crawl: Crawl,
  { items, images }: Statistics,
  { feeds, sinks }: Outputs,
  options: BackendOptions,
): void {
  if (items > 0 && sinks.length === 0 && feeds.every((feed) => feed === STANDARD_OUTPUT)) {
    say(`The items are kept in ${backend.blobs.locate(folderOfStream(crawl.id, crawl.itemStream ?? 'items'))}`);
    say(`To get them as one file: ${commandLine(`export ${crawl.id} -o items.jsonl`, options)}`);
  }
  if (images > 0)
    say(`To get the pictures with a manifest: ${commandLine(`pictures ${crawl.id} -o pictures/`, options)}`);
}

/** What `crawl` says as it exits with status 1. */
function adviceOnDoubt(crawl: Crawl, doubt: string, { pages, items }: Statistics, options: BackendOptions): string {
  if (pages + items === 0 && endedAsPlanned(crawl)) {
    const [kind, start] = crawl.itemStream ? ['file', 'the URLs'] : ['page', 'the start URL'];
    return `No ${kind} came through. Check ${start} and the reasons above, and run again.`;
  }
  const command = commandLine(`export ${crawl.id}`, options);
  return [
    `${crawl.id} ${doubt}, so it has replaced no earlier result.`,
    ...(items > 0
      ? [`To look at what it has: ${command}`, 'If that is right after all, add --force and your -o to it.']
      : [`If an empty result is right after all, add your -o to: ${command} --force`]),
  ].join('\n');
}

function adviceOnDelivery({ id, sinks = [], stop }: Crawl, options: BackendOptions): string {
  const ways = [
    ...(stop?.reason === 'stopped' ? [] : ['the same command again']),
    ...(sinks.some((spec) => spec.needsPassword) ? [] : [commandLine('work', options)]),
    ...(sinks.length > 0 ? [commandLine(`export ${id} -o <the database’s URL>`, options)] : []),
  ];
  const opening = 'Not everything has been delivered, and nothing is lost. Once the cause above is mended, run one of:';
  return [opening, ...ways].join('\n  ');
}
