import { readCrawl, type Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { keep } from '../../engine/keeper.ts';
import { keepFollowing, type FollowersOf } from '../../engine/rounds.ts';
import { sleep } from '../../engine/time.ts';
import { DraglineError } from '../../errors.ts';
import { followersOf } from '../../followers.ts';
import { settingsFor } from '../../lifecycle/order.ts';
import { STANDARD_OUTPUT } from '../../output/destination.ts';
import { sinkFollowers } from '../../runner/sinks.ts';
import { begin, type BeginOptions } from '../begin.ts';
import { handOver } from '../hand-over.ts';
import { interruption } from '../interrupt.ts';
import { readOrder, type Order } from '../order.ts';
import { checkSinks, readOutputs, refuseTypedPasswords, type OutputOptions } from '../outputs.ts';
import { commandLine, inPlace } from '../place.ts';
import { checkPlace } from '../stack-checks.ts';
import type { StartOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { supervise } from '../../workplace/supervisor.ts';
import { clearProgress, say, showProgress, terminal } from '../terminal.ts';
import { withWarcImplied } from '../warc-output.ts';

type CrawlOptions = StartOptions & BeginOptions & OutputOptions;

export async function crawl(target: string, urls: string[], options: CrawlOptions): Promise<void> {
  const order = await readOrder(target, urls, withWarcImplied(options));
  const outputs = await readOutputs(options, order.spider.name, process.stdout.isTTY ? undefined : STANDARD_OUTPUT);
  if (options.backend === 'aws') refuseTypedPasswords(outputs.sinks, 'the Lambda');
  await inPlace(options, async (place) => {
    const { engine, deployed } = place;
    await checkPlace(place, order, outputs.sinks, 'crawl', options);
    if (options.backend === 'aws' && !deployed) {
      say(`This stack’s Lambda is switched off, so the crawl needs \`${commandLine('work', options)}\` running.`);
    }

    await checkSinks(engine, order.spider.name, outputs.sinks);
    const { id } = await begin(engine, order, outputs.sinks, options);
    if (settingsFor(order).standing) say(`It waits for seeds until \`${commandLine(`stop ${id}`, options)}\`.`);
    // Matching here would draw every picture out of S3.
    const followers = deployed ? sinkFollowers : followersOf;
    const ended = await runToEnd(engine, id, order, followers, options).finally(clearProgress);
    if (ended.finish) return handOver(engine, ended, outputs, options);
    throw new DraglineError(
      options.backend === 'aws'
        ? `${id} goes on without you. Run the same command to watch it again, or \`${commandLine(`stop ${id}`, options)}\`.`
        : `${id} was interrupted, and nothing is lost. Run the same command to go on, or add --fresh to start again.`,
    );
  });
}

/** Locally a thread does the work. On AWS the Lambda does, and this only helps the keeper. */
export async function runToEnd(
  engine: Engine,
  id: string,
  order: Order,
  followers: FollowersOf,
  options: CrawlOptions,
): Promise<Crawl> {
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
    keepFollowing(engine, followers, itself, unwatched.signal),
    isLocal && supervise(assignment, interrupted, terminal).finally(() => over.abort()),
  ]);
  for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal);
  return (await readCrawl(backend.records, id))!;
}
