import type { SinkSpec } from '../engine/crawl/crawls.ts';
import type { Engine } from '../engine/engine.ts';
import { isMatched } from '../features/copies/index.ts';
import { checkRendering } from '../features/render/index.ts';
import { checkSink } from '../io/databases/delivery.ts';
import { describeSink } from '../io/databases/spec.ts';
import { deployCommand } from '../util/emulator-wording.ts';
import { UsageError } from '../util/errors.ts';
import type { ChosenSpider } from './choose-spider.ts';
import type { SpiderSpec } from './make-spec.ts';
import { commandLine, type OpenBackend } from './open-backend.ts';
import { notDeployed, settingsFor, spiderCodeOf } from './spec.ts';

/**
 * Who sees a crawl through. `caller`: whoever starts it stays, and exports its result. `backend`: the stack's Lambda,
 * or a worker on this machine. `any-worker`: perhaps a worker elsewhere, with another spider or a browser of its own.
 */
export type RunBy = 'caller' | 'backend' | 'any-worker';

const deployDecoder = (): string => `\`${deployCommand()} -c pictures=true\``;

/** Refuses a crawl that the workers could not carry out, and returns warnings of what they would do otherwise. */
export async function checkBackend(
  opened: OpenBackend,
  spec: SpiderSpec,
  sinks: SinkSpec[],
  runBy: RunBy,
): Promise<string[]> {
  const { engine, options, deployed, lacksDecoder } = opened;
  const warnings = lacksDecoder ? await checkWithoutDecoder(opened, spec, runBy) : [];
  const settings = settingsFor(spec);
  if (settings.standing && sinks.some(({ keep }) => keep === 'latest')) {
    throw new UsageError('keep=latest shows a crawl’s rows once it has ended, and a standing crawl goes on. Use key=.');
  }
  if (deployed)
    checkRendering(settings, engine.backend.queue.hasRenderQueue ? 'render-function' : 'no-render-function');
  else if (options.backend === 'local' && runBy !== 'any-worker') checkRendering(settings, 'here');

  const { name } = spec.spider;
  const gap = deploymentGap(spec, deployed);
  if (gap === 'missing') {
    if (runBy !== 'any-worker') throw notDeployed(name);
    warnings.push(notDeployed(name).message);
  } else if (gap === 'stale') {
    warnings.push(
      `The deployed spider ${name} differs from the one here, and is the one that runs. \`${deployCommand()}\` updates it.`,
    );
    // A later crawl keeps this one's results if the hashes agree, so it must name the code that runs.
    spec.compiled = { ...spec.compiled!, codeHash: deployed!.get(name)! };
  }
  if (runBy === 'caller' && options.backend === 'aws' && !deployed) {
    warnings.push(
      `This stack’s Lambda is switched off, so the crawl needs \`${commandLine('work', options)}\` running.`,
    );
  }
  return warnings;
}

/** What keeps the stack's Lambda from running this spider as it stands here, if anything. */
export function deploymentGap(
  chosen: ChosenSpider,
  deployed: Map<string, string> | undefined,
): 'missing' | 'stale' | undefined {
  if (!deployed || !chosen.compiled || spiderCodeOf(chosen).definition !== undefined) return undefined;
  const hash = deployed.get(chosen.spider.name);
  return hash === undefined ? 'missing' : hash === chosen.compiled.codeHash ? undefined : 'stale';
}

/** A stack with no decoder stores images, but makes no thumbnails and has no match function. */
async function checkWithoutDecoder(
  { engine, options }: OpenBackend,
  spec: SpiderSpec,
  runBy: RunBy,
): Promise<string[]> {
  const settings = settingsFor(spec);
  const { spider } = spec;
  const need = settings.thumbnailSize ? 'thumbnailSize' : settings.keepImages === 'matches' && 'keepImages=matches';
  if (need) {
    throw new UsageError(
      `${need} needs the picture decoder, and the stack was deployed without it. Run ${deployDecoder()}, or leave the setting out.`,
    );
  }
  if (!isMatched({ spider: spider.name, settings })) return [];
  const { readContents } = await import('../features/copies/catalogue/index.ts');
  if ((await readContents(engine.backend)).size === 0) return [];
  const instead =
    runBy === 'caller'
      ? 'This command will fetch them from S3 and match them once the crawl has ended.'
      : `Once the crawl has ended, match them here: \`${commandLine(`match --crawl ${spider.name}`, options)}\`.`;
  return [
    `This stack cannot match pictures against its catalogue. ${instead} To have a Lambda do it, run ${deployDecoder()}.`,
  ];
}

/** Connects to each database and creates its table, so that a slip in a URL costs no crawl. Returns warnings. */
export async function checkSinks(engine: Engine, spider: string, sinks: SinkSpec[]): Promise<string[]> {
  const warnings: string[] = [];
  for (const spec of sinks) {
    if ((await checkSink(engine, spider, spec)) === 'ready') continue;
    warnings.push(
      `This machine cannot reach ${describeSink(spec)}, so it is left unchecked for the stack’s keeper to deliver to. ` +
        'That is as it should be for a database in a private network. Otherwise check the URL’s host and port.',
    );
  }
  return warnings;
}
