import { UsageError } from '../../errors.ts';
import { seedOrStart } from '../../lifecycle/start.ts';
import { isSinkUrl, type SinkSpec } from '../../output/sinks/spec.ts';
import { deploymentGap, explainGap, readOrder, storeSeeds } from '../order.ts';
import { checkSinks, readOutputs, refuseTypedPasswords, type OutputOptions } from '../outputs.ts';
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
    const { crawl, isNew } = await seedOrStart(engine, order, seeds, sinks);

    const what = seeds.hash ? counted(seeds.count, 'seed') : 'the spider’s own seeds';
    say(isNew ? `Started ${crawl.id} with ${what}.` : `Added ${what} to ${crawl.id}.`);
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
