import { UsageError } from '../errors.ts';
import { settingsFor } from '../lifecycle/order.ts';
import { isSinkUrl, type SinkSpec } from '../output/sinks/spec.ts';
import { checkRendering } from '../render/check.ts';
import type { PlaceOptions } from './options.ts';
import { deploymentGap, explainGap, type Order } from './order.ts';
import { readOutputs, refuseTypedPasswords, type OutputOptions } from './outputs.ts';
import type { Place } from './place.ts';
import { say } from './terminal.ts';
import { checkWithoutDecoder } from './without-decoder.ts';

/** Refuses an order that those who are to do the work could not carry out, and warns of what they would do otherwise. */
export async function checkPlace(
  { engine, deployed, lacksDecoder }: Place,
  order: Order,
  sinks: SinkSpec[],
  command: 'crawl' | 'seed' | 'schedule',
  options: PlaceOptions,
): Promise<void> {
  const { backend } = engine;
  if (lacksDecoder) await checkWithoutDecoder(backend, order, command === 'crawl' ? 'crawl' : 'seed', options);
  const settings = settingsFor(order);
  if (settings.standing && sinks.some(({ keep }) => keep === 'latest')) {
    throw new UsageError('keep=latest shows a crawl’s rows once it has ended, and a standing crawl goes on. Use key=.');
  }
  if (deployed) checkRendering(settings, backend.queue.hasRenderQueue ? 'render-function' : 'no-render-function');
  else if (options.backend === 'local' && command !== 'seed') checkRendering(settings, 'here');

  const gap = deploymentGap(order, deployed);
  // `seed` may mean it for `dragline work`, which can run a spider that the Lambda lacks.
  if (gap === 'missing' && command !== 'seed') throw new UsageError(explainGap(order, gap));
  if (gap) say(explainGap(order, gap));
  // A later crawl keeps this one's results if the hashes agree, so it must name the code that runs.
  if (gap === 'stale') order.compiled = { ...order.compiled!, codeHash: deployed!.get(order.spider.name)! };
}

/** The databases of a command that returns before there are items, and so leaves their delivery to others. */
export async function readUnattendedSinks(
  command: string,
  options: PlaceOptions & OutputOptions,
  spider: string,
): Promise<SinkSpec[]> {
  if (options.output?.some((text) => !isSinkUrl(text))) {
    throw new UsageError(
      `${command} returns before there are items, so its -o takes only databases. For a file, use export.`,
    );
  }
  const { sinks } = await readOutputs(options, spider);
  refuseTypedPasswords(sinks, 'a worker');
  if (options.backend === 'aws' && sinks.some(({ kind }) => kind === 'sqlite')) {
    throw new UsageError('The Lambda cannot write to a SQLite file on this machine. Export to it afterwards.');
  }
  return sinks;
}
