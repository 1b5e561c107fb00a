import { readStatistics, total } from '../../engine/counters.ts';
import { changeCrawl, readCrawl, type Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { keep } from '../../engine/keeper.ts';
import { folderOfStream } from '../../engine/parts.ts';
import { completeFollowing, keepFollowing } from '../../engine/rounds.ts';
import { sleep } from '../../engine/time.ts';
import { DraglineError, UsageError } from '../../errors.ts';
import { followersOf } from '../../followers.ts';
import { STANDARD_OUTPUT } from '../../output/destination.ts';
import { checkOutput, exportItems } from '../../output/export.ts';
import { IMAGES_FOLDER } from '../../pictures/folder.ts';
import { begin, type BeginOptions } from '../begin.ts';
import { interruption } from '../interrupt.ts';
import { deploymentGap, explainGap, readOrder, type Order } from '../order.ts';
import { commandLine, inPlace } from '../place.ts';
import type { StartOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { summarise } from '../summary.ts';
import { supervise } from '../supervisor.ts';
import { clearProgress, counted, say, showProgress } from '../terminal.ts';

interface CrawlOptions extends StartOptions, BeginOptions {
  output?: string;
}

/** The ends that the user planned. Any other makes the exit status 1. */
const GOOD_ENDS = new Set(['finished', 'max-pages', 'max-items', 'max-time']);

export async function crawl(target: string, urls: string[], options: CrawlOptions): Promise<void> {
  const order = await readOrder(target, urls, options);
  if (options.output !== undefined) await checkOutput(options.output);
  await inPlace(options, async ({ engine, deployed }) => {
    const gap = deploymentGap(order, deployed);
    if (gap === 'missing') throw new UsageError(explainGap(order, gap));
    if (gap) say(explainGap(order, gap));
    if (options.backend === 'aws' && !deployed) {
      say(`This stack’s Lambda is switched off, so the crawl needs \`${commandLine('work', options)}\` running.`);
    }

    const { id } = await begin(engine, order, options);
    const ended = await runToEnd(engine, id, order, options).finally(clearProgress);
    if (ended.finish) {
      const problems = await completeFollowing(engine, followersOf, ended, new AbortController().signal);
      if (problems.length > 0) throw new DraglineError(problems.join('\n'));
      return handOver(engine, (await readCrawl(engine.backend.records, id))!, options);
    }
    throw new DraglineError(
      options.backend === 'aws'
        ? `${id} goes on without you. Run the same command to watch it again, or \`${commandLine(`stop ${id}`, options)}\`.`
        : `${id} was interrupted, and nothing is lost. Run the same command to go on, or add --fresh to start again.`,
    );
  });
}

/** Locally a thread does the work. On AWS the Lambda does, and this only helps the keeper. */
async function runToEnd(engine: Engine, id: string, order: Order, options: CrawlOptions): Promise<Crawl> {
  const { backend, clock, timing } = engine;
  const isLocal = options.backend === 'local';
  const interrupted = interruption();
  const over = new AbortController();
  const { state, stack } = options;
  const assignment = { place: { state, stack, backend: options.backend }, crawl: id, compiled: order.compiled };

  async function watch(): Promise<void> {
    const progress = new Progress(engine);
    const signal = AbortSignal.any([over.signal, interrupted]);
    while (!signal.aborted) {
      const current = (await (isLocal ? readCrawl(backend.records, id) : keep(engine, id)))!;
      if (current.finish) return;
      showProgress(await progress.line(current));
      await sleep(clock, timing.pollMs, signal);
    }
  }
  const unwatched = new AbortController();
  const itself = async (): Promise<Crawl[]> => [(await readCrawl(backend.records, id))!];
  await Promise.all([
    watch().finally(() => unwatched.abort()),
    keepFollowing(engine, followersOf, itself, unwatched.signal),
    isLocal && supervise(assignment, interrupted).finally(() => over.abort()),
  ]);
  for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal);
  return (await readCrawl(backend.records, id))!;
}

async function handOver(engine: Engine, crawl: Crawl, options: CrawlOptions): Promise<void> {
  const { backend, clock } = engine;
  const statistics = await readStatistics(backend.records, crawl);
  const isEmptyHanded =
    statistics.pages + statistics.items === 0 && total(statistics.failed) + total(statistics.skipped) > 0;
  const output = options.output ?? (process.stdout.isTTY ? undefined : STANDARD_OUTPUT);
  say(summarise(crawl, statistics, clock.now()).join('\n'));

  // An earlier file is worth more than an empty one.
  if (output !== undefined && !isEmptyHanded) await exportItems(backend, crawl.id, 'items', output);
  if (options.output !== undefined && output !== STANDARD_OUTPUT) {
    say(
      isEmptyHanded ? `Nothing was written to ${output}.` : `Wrote ${counted(statistics.items, 'item')} to ${output}`,
    );
  } else if (statistics.items > 0) {
    say(`The items are kept in ${backend.blobs.locate(folderOfStream(crawl.id, 'items'))}`);
    say(`To get them as one file: ${commandLine(`export ${crawl.id} -o items.jsonl`, options)}`);
  }
  if (statistics.images > 0) {
    say(`The pictures are in ${backend.blobs.locate(IMAGES_FOLDER)}`);
    say(`To list them: ${commandLine(`export ${crawl.id} --images`, options)}`);
  }
  await changeCrawl(backend.records, crawl.id, () => ({ awaited: undefined }));

  if (!GOOD_ENDS.has(crawl.finish!.reason)) process.exitCode = 1;
  else if (isEmptyHanded)
    throw new DraglineError('No page came through. Check the start URL and the reasons above, and run again.');
}
