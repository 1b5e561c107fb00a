import { changeCrawl, isOpen, type Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { latestCrawl } from '../../engine/latest.ts';
import { seedCrawl } from '../../engine/seeding.ts';
import { UsageError } from '../../errors.ts';
import { isSinkUrl, type SinkSpec } from '../../output/sinks/spec.ts';
import { deploymentGap, explainGap, newCrawl, readOrder, storeSeeds, withSettings, type Order } from '../order.ts';
import { checkSinks, readOutputs, refuseTypedPasswords, withSinks, type OutputOptions } from '../outputs.ts';
import { commandLine, inPlace } from '../place.ts';
import { checkWithoutDecoder } from '../without-decoder.ts';
import type { StartOptions } from '../options.ts';
import { counted, say } from '../terminal.ts';

export async function seed(target: string, urls: string[], options: StartOptions & OutputOptions): Promise<void> {
  const order = await readOrder(target, urls, options);
  const sinks = await readSinks(options, order.spider.name);
  await inPlace(options, async ({ engine, deployed, lacksDecoder }) => {
    if (lacksDecoder) await checkWithoutDecoder(engine.backend, order, 'seed', options);
    // No refusal, since `dragline work` can run a spider that the Lambda lacks.
    const gap = deploymentGap(order, deployed);
    if (gap) say(explainGap(order, gap));

    await checkSinks(engine, order.spider.name, sinks);
    const seeds = await storeSeeds(engine.backend, order);
    const latest = await latestCrawl(engine.backend.records, order.spider.name);
    const joins = latest !== undefined && isOpen(latest);
    const crawl = joins ? await joined(engine, latest, order, sinks) : await newCrawl(engine, order, seeds, latest);
    await seedCrawl(engine, { ...crawl, ...withSinks(crawl, sinks, 'keep') }, seeds.sources);

    const what = seeds.hash ? counted(seeds.count, 'seed') : 'the spider’s own seeds';
    say(joins ? `Added ${what} to ${crawl.id}.` : `Started ${crawl.id} with ${what}.`);
    if (crawl.state === 'paused') say(`It is paused: ${commandLine(`resume ${crawl.id}`, options)}`);
    else if (deployed) say(`To see how it goes: ${commandLine(`status ${crawl.id}`, options)}`);
    else say(`Unless a worker is running, start one: ${commandLine('work', options)}`);
    process.stdout.write(`${crawl.id}\n`);
  });
}

async function readSinks(options: StartOptions & OutputOptions, spider: string): Promise<SinkSpec[]> {
  if (options.output?.some((text) => !isSinkUrl(text))) {
    throw new UsageError(
      'seed returns before there are items, so its -o takes only databases. For a file, use export.',
    );
  }
  const { sinks } = await readOutputs(options, spider);
  refuseTypedPasswords(sinks, 'a worker');
  if (options.backend === 'aws' && sinks.some(({ kind }) => kind === 'sqlite')) {
    throw new UsageError('The Lambda cannot write to a SQLite file on this machine. Export to it afterwards.');
  }
  return sinks;
}

async function joined(engine: Engine, crawl: Crawl, order: Order, sinks: SinkSpec[]): Promise<Crawl> {
  const differing = Object.keys(order.args).find((name) => order.args[name] !== crawl.args[name]);
  if (differing) {
    throw new UsageError(
      `${crawl.id} is running with another value for "${differing}". Leave -a out, or stop that crawl first.`,
    );
  }
  const hasSettings = Object.keys(order.overrides).length > 0;
  if (!hasSettings && sinks.length === 0) return crawl;
  const change = (current: Crawl): Partial<Crawl> => ({
    ...(hasSettings && withSettings(current, order, { ...current.overrides, ...order.overrides })),
    ...withSinks(current, sinks, 'keep'),
  });
  return (await changeCrawl(engine.backend.records, crawl.id, change))!;
}
