import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DATABASE_FILE } from '../backend/local/schema.ts';
import { recentCrawls, type Crawl } from '../engine/crawl/crawls.ts';
import { findCrawl } from '../engine/crawl/latest.ts';
import { CLOUD_TIMING, LOCAL_TIMING, type Engine } from '../engine/engine.ts';
import { systemClock } from '../engine/time.ts';
import { defaultStateFolder } from '../spider/loader/project-root.ts';
import type { LogSink } from '../spider/logger.ts';
import { awsBackendWord } from '../util/emulator-wording.ts';
import { option, phrase, UsageError, type Phrase } from '../util/errors.ts';
import { shellWord } from '../util/text/display.ts';
import { didYouMean } from '../util/text/nearest.ts';

/** Where crawls are kept. */
export interface BackendOptions {
  state: string;
  backend: 'local' | 'aws';
  stack: string;
}

export interface OpenBackend {
  options: BackendOptions;
  /** It runs no spider. */
  engine: Engine;
  /** Where a Lambda does the work, the code hash of each spider that it has. */
  deployed?: Map<string, string>;
  /** That Lambda cannot decode images. */
  lacksDecoder?: boolean;
}

export async function openBackend(given: BackendOptions, log: LogSink): Promise<OpenBackend> {
  // These go to other threads, so a command's other flags are left behind.
  const options = { backend: given.backend, state: given.state, stack: given.stack };
  const common = { clock: systemClock, random: Math.random, log, handlerFor: async () => undefined };
  if (options.backend === 'aws') {
    const { openStack } = await import('../backend/aws/stack.ts');
    const { backend, spiders, eventSources, pictures: images } = await openStack(options.stack);
    const engine = { ...common, backend, timing: CLOUD_TIMING, besideFunctions: eventSources };
    return eventSources ? { options, engine, deployed: spiders, lacksDecoder: !images } : { options, engine };
  }
  const { openLocalBackend } = await import('../backend/local/index.ts');
  const backend = await openLocalBackend(resolve(options.state));
  return { options, engine: { ...common, backend, timing: LOCAL_TIMING } };
}

export async function withBackend<Result>(
  options: BackendOptions,
  log: LogSink,
  work: (opened: OpenBackend) => Promise<Result>,
): Promise<Result> {
  const opened = await openBackend(options, log);
  try {
    return await work(opened);
  } finally {
    await opened.engine.backend.close();
  }
}

/** Looking at crawls must not leave a state folder behind. */
export function hasNoState(options: BackendOptions): boolean {
  return options.backend === 'local' && !existsSync(join(options.state, DATABASE_FILE));
}

/** The crawl with this id, or the newest of the spider or schedule with this name. The caller closes the backend. */
export async function openCrawl(
  name: string,
  options: BackendOptions,
  log: LogSink,
  { evenIfDeleting = false } = {},
): Promise<{ opened: OpenBackend; crawl: Crawl }> {
  const unknown = (hint: Phrase): UsageError =>
    new UsageError(`There is no crawl "${name.slice(0, 200)}" in ${backendName(options)}.`, { code: 'no-crawl', hint });
  if (hasNoState(options))
    throw unknown(phrase`It holds no crawls: check ${option('state')} and ${option('backend')}.`);
  const opened = await openBackend(options, log);
  const { backend } = opened.engine;
  try {
    const crawl = await findCrawl(backend.records, name);
    if (crawl?.deleting && !evenIfDeleting) {
      throw new UsageError(
        `${crawl.id} is being deleted. \`${commandLine(`delete ${crawl.id}`, options)}\` completes that.`,
      );
    }
    if (crawl) return { opened, crawl };
    const known = (await recentCrawls(backend.records, {}, 200)).flatMap(({ id, spider }) => [id, spider]);
    throw unknown(didYouMean(name, known).trim() || `\`${commandLine('status', options)}\` lists them.`);
  } catch (error) {
    await backend.close();
    throw error;
  }
}

export async function withCrawl<Result>(
  name: string,
  options: BackendOptions,
  log: LogSink,
  work: (engine: Engine, crawl: Crawl, opened: OpenBackend) => Promise<Result>,
  { evenIfDeleting = false } = {},
): Promise<Result> {
  const { opened, crawl } = await openCrawl(name, options, log, { evenIfDeleting });
  try {
    return await work(opened.engine, crawl, opened);
  } finally {
    await opened.engine.backend.close();
  }
}

export function backendName(options: BackendOptions): string {
  return options.backend === 'aws' ? `the stack ${options.stack}` : options.state;
}

/** A command to suggest, which works on the same crawls as this one. */
export function commandLine(words: string, { backend, state, stack }: BackendOptions): string {
  const flags =
    backend === 'aws'
      ? ` --backend ${awsBackendWord()}${stack === (process.env.DRAGLINE_STACK ?? 'Dragline') ? '' : ` --stack ${shellWord(stack)}`}`
      : state === defaultStateFolder()
        ? ''
        : ` --state ${shellWord(state)}`;
  return `dragline ${words}${flags}`;
}
