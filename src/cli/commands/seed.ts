import { changeCrawl, type Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { latestCrawl } from '../../engine/latest.ts';
import { seedCrawl } from '../../engine/seeding.ts';
import { UsageError } from '../../errors.ts';
import { deploymentGap, explainGap, newCrawl, readOrder, storeSeeds, withSettings, type Order } from '../order.ts';
import { commandLine, inPlace } from '../place.ts';
import type { StartOptions } from '../options.ts';
import { counted, say } from '../terminal.ts';

export async function seed(target: string, urls: string[], options: StartOptions): Promise<void> {
  const order = await readOrder(target, urls, options);
  await inPlace(options, async ({ engine, deployed }) => {
    // No refusal, since `dragline work` can run a spider that the Lambda lacks.
    const gap = deploymentGap(order, deployed);
    if (gap) say(explainGap(order, gap));

    const seeds = await storeSeeds(engine.backend, order);
    const latest = await latestCrawl(engine.backend.records, order.spider.name);
    const isOpen = latest?.state === 'running' || latest?.state === 'paused';
    const crawl = isOpen ? await joined(engine, latest, order) : await newCrawl(engine, order, seeds, latest);
    await seedCrawl(engine, crawl, seeds.sources);

    const what = seeds.hash ? counted(seeds.count, 'seed') : 'the spider’s own seeds';
    say(isOpen ? `Added ${what} to ${crawl.id}.` : `Started ${crawl.id} with ${what}.`);
    if (crawl.state === 'paused') say(`It is paused: ${commandLine(`resume ${crawl.id}`, options)}`);
    else if (deployed) say(`To see how it goes: ${commandLine(`status ${crawl.id}`, options)}`);
    else say(`Unless a worker is running, start one: ${commandLine('work', options)}`);
    process.stdout.write(`${crawl.id}\n`);
  });
}

async function joined(engine: Engine, crawl: Crawl, order: Order): Promise<Crawl> {
  const differing = Object.keys(order.args).find((name) => order.args[name] !== crawl.args[name]);
  if (differing) {
    throw new UsageError(
      `${crawl.id} is running with another value for "${differing}". Leave -a out, or stop that crawl first.`,
    );
  }
  if (Object.keys(order.overrides).length === 0) return crawl;
  const change = (current: Crawl): Partial<Crawl> =>
    withSettings(current, order, { ...current.overrides, ...order.overrides });
  return (await changeCrawl(engine.backend.records, crawl.id, change))!;
}
