import { statSync } from 'node:fs';
import { changeCrawl, type Crawl } from '../../engine/crawls.ts';
import type { Engine } from '../../engine/engine.ts';
import { noteComplete } from '../../engine/following.ts';
import { readUniqueItems } from '../../engine/unique.ts';
import { acceptCrawl, doubtAbout, isBreached, leavesTooFew } from '../../engine/verdict.ts';
import { DraglineError } from '../../errors.ts';
import { withSinks } from '../../lifecycle/order.ts';
import { STANDARD_OUTPUT } from '../../output/destination.ts';
import { describeSink, type SinkSpec } from '../../output/sinks/spec.ts';
import {
  addRejected,
  connect,
  NONE_REJECTED,
  noteOutcome,
  noteRejected,
  sinkName,
  tableOf,
  writeTo,
  type SinkOutcome,
} from '../../runner/sinks.ts';
import { counted } from '../../text/figures.ts';
import type { PlaceOptions } from '../../workplace/place.ts';
import { deliveryLines, verdictLines } from '../lines/items.ts';
import { writeFeed } from '../outputs/feed.ts';
import { readOutputs, type OutputOptions, type Outputs } from '../outputs/options.ts';
import { onCrawl } from '../place.ts';
import { clearProgress, say, showProgress } from '../terminal.ts';

interface ExportOptions extends PlaceOptions, OutputOptions {
  force?: boolean;
  changes?: boolean;
  since?: string;
}

export async function exportCrawl(name: string, options: ExportOptions): Promise<void> {
  const { force } = options;
  await onCrawl(name, options, async (engine, crawl) => {
    const { backend } = engine;
    const outputs = await readOutputs(options, crawl.spider, STANDARD_OUTPUT);
    if (!force) refuseToReplace(crawl, outputs);

    if (options.changes || options.since !== undefined) {
      await (await import('../outputs/changes.ts')).writeChanges(backend, crawl, outputs, options.since);
      const doubt = doubtAbout(crawl);
      return doubt === undefined ? undefined : say(`${crawl.id} ${doubt}, so these may not be all of its changes.`);
    }
    for (const feed of outputs.feeds) await writeFeed(backend, crawl, feed, outputs.shape);
    for (const spec of outputs.sinks) await deliver(engine, crawl, spec, force).finally(clearProgress);
    if (!crawl.finish) return say(`${crawl.id} is ${crawl.state}, so this is only what it has so far.`);

    if (force && isBreached(crawl)) {
      await acceptCrawl(backend.records, crawl.id);
      say(`${crawl.id} now counts as having passed its checks.`);
    } else if (isBreached(crawl)) {
      say(verdictLines(crawl).join('\n'));
    }
    if (crawl.awaited) await changeCrawl(backend.records, crawl.id, () => ({ awaited: undefined }));
  });
}

function refuseToReplace(crawl: Crawl, { feeds, sinks }: Outputs): void {
  const doubt = doubtAbout(crawl);
  const [earlier] = [
    ...(isBreached(crawl) ? feeds.filter(mayExist) : []),
    ...sinks.filter(({ keep }) => keep === 'latest').map((spec) => `the latest rows of ${describeSink(spec)}`),
  ];
  if (doubt === undefined || earlier === undefined) return;
  const refusal = `${crawl.id} ${doubt}, so it does not replace ${earlier}. Give -o a new place, or add --force.`;
  throw new DraglineError([refusal, ...(isBreached(crawl) ? verdictLines(crawl) : [])].join('\n'));
}

function mayExist(path: string): boolean {
  if (path === STANDARD_OUTPUT) return false;
  return /^s3:\/\//i.test(path) || Boolean(statSync(path, { throwIfNoEntry: false })?.isFile());
}

async function deliver(engine: Engine, crawl: Crawl, spec: SinkSpec, force = false): Promise<void> {
  const { backend } = engine;
  const { records } = backend;
  // This may be the delivery that the crawl still owes, or one that it got wrong.
  const isOwn = crawl.finish !== undefined && crawl.sinks?.some((own) => tableOf(own) === tableOf(spec));
  const sink = await connect(engine, crawl, spec);
  let [items, rejected] = [0, NONE_REJECTED];
  let state: SinkOutcome = 'delivered';
  try {
    for await (const part of readUniqueItems(backend, crawl)) {
      if (part.length === 0) continue;
      const ofPart = await writeTo(sink, part);
      if (isOwn) await noteRejected(records, crawl.id, spec, part, ofPart);
      rejected = addRejected(rejected, ofPart);
      showProgress(`Delivering: ${counted((items += part.length), 'item')}`);
    }
    // --force sets the checks aside, but is no reason to empty a table.
    if (leavesTooFew(force ? { ...crawl, checks: undefined } : crawl, items, rejected.count)) state = 'rejected';
    else await sink.commit();
  } finally {
    await sink.close();
  }
  if (isOwn) {
    await noteOutcome(records, crawl.id, spec, state);
    await noteComplete(engine, crawl, { name: sinkName(spec) });
    await changeCrawl(records, crawl.id, (current) => withSinks(current, [spec], 'keep'));
  }
  say(deliveryLines(crawl, items, { spec, state, rejected }).join('\n'));
  if (state === 'rejected') process.exitCode = 1;
}
