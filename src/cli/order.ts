import type { Backend } from '../backend/ports.ts';
import { builtInSpider } from '../builtin/index.ts';
import type { Crawl } from '../engine/crawls.ts';
import type { Engine } from '../engine/engine.ts';
import { nextCrawlId } from '../engine/latest.ts';
import { digest, isOversized } from '../engine/rows.ts';
import { SeedWriter, SPIDER_START } from '../engine/seeding.ts';
import { UsageError } from '../errors.ts';
import { checkKeeping } from '../pictures/finds/waiting.ts';
import { isSinkUrl } from '../output/sinks/spec.ts';
import { argsFor } from '../runner/args.ts';
import { domainFilter } from '../spider/scope.ts';
import { parseSettings, withDefaults, type Settings } from '../spider/settings/index.ts';
import { parseSeedUrl } from '../spider/url.ts';
import { chooseSpider, looksLikeUrl, type ChosenSpider } from './choose-spider.ts';
import type { StartOptions } from './options.ts';
import { clearProgress, counted, say, showProgress } from './terminal.ts';

/** What `crawl` or `seed` was asked for, checked as far as it can be without the backend. */
export interface Order extends ChosenSpider {
  urls: string[];
  files: string[];
  args: Record<string, string>;
  overrides: Partial<Settings>;
}

export interface Seeds {
  sources: string[];
  /** Absent if the spider's own seeds are meant. */
  hash?: string;
  count: number;
}

const BAD_LINES_SHOWN = 20;

export async function readOrder(target: string, urls: string[], options: StartOptions): Promise<Order> {
  if ([target, ...urls].some((text) => text.includes('://') && isSinkUrl(text))) {
    throw new UsageError('A database is a place for items, not a seed. Put -o before its URL.');
  }
  const overrides = parseSettings(options.set ?? {});
  const typed = (looksLikeUrl(target) ? [target, ...urls] : urls).map(parseSeedUrl);
  const chosen = await chooseSpider(target, options.state);
  const { spider } = chosen;
  // Each of these throws for a mistake that would otherwise come to light only in a worker.
  domainFilter(spider.allowedDomains ?? []);
  spider.startUrls.forEach(parseSeedUrl);
  return { ...chosen, urls: typed, files: options.file ?? [], args: options.arg ?? {}, overrides };
}

/** Seeds on the command line take the place of the spider's own. */
export async function storeSeeds(backend: Backend, { urls, files }: Order): Promise<Seeds> {
  if (urls.length + files.length === 0) return { sources: [SPIDER_START], count: 0 };
  const writer = new SeedWriter(backend);
  for (const url of urls) await writer.add({ url });
  for (const file of files) await addFile(writer, file);
  const sources = await writer.finish();
  return { sources, hash: digest(sources.join()), count: writer.count };
}

async function addFile(writer: SeedWriter, file: string): Promise<void> {
  const { readSeeds } = await import('../seeds/index.ts');
  let bad = 0;
  const complain = (message: string): void => {
    if (++bad <= BAD_LINES_SHOWN) say(message);
  };
  const onProblem = ({ line, message }: { line: number; message: string }): void =>
    complain(`${file}, line ${line}: ${message}`);
  try {
    for await (const seed of readSeeds(file, { onProblem })) {
      const written = isOversized(seed)
        ? complain(`${file}: the row of ${seed.url.slice(0, 200)} is too large.`)
        : writer.add(seed);
      if (!written) continue;
      await written;
      showProgress(`Reading seeds: ${writer.count.toLocaleString('en')}`);
    }
  } finally {
    clearProgress();
  }
  if (bad > BAD_LINES_SHOWN) say(`${file}: ${counted(bad - BAD_LINES_SHOWN, 'more line')} had problems.`);
}

export async function newCrawl(
  engine: Engine,
  order: Order,
  seeds: Seeds,
  previous: Crawl | undefined,
): Promise<Crawl> {
  const { spider, compiled, overrides } = order;
  if (seeds.hash === undefined && spider.startUrls.length === 0 && !spider.start) {
    throw new UsageError(
      `The spider ${spider.name} has no start URLs of its own. Give it a URL, or --file with a list.`,
    );
  }
  const args = argsFor(spider, order.args);
  const settings = { ...spider.settings, ...overrides };
  await checkKeeping(engine.backend, settings);
  const now = engine.clock.now();
  return {
    id: await nextCrawlId(engine, spider.name, previous),
    spider: spider.name,
    file: compiled?.file,
    codeHash: compiled?.codeHash,
    seedsHash: seeds.hash,
    args,
    settings,
    overrides,
    checks: spider.checks,
    uniqueBy: spider.uniqueBy === undefined ? undefined : [spider.uniqueBy].flat(),
    itemStream: spider === builtInSpider('download') ? 'images' : undefined,
    lanes: withDefaults(settings).lanes,
    state: 'running',
    epoch: 0,
    startedAt: now,
    seededAt: now,
  };
}

/** The changes that put new settings into force. */
export function withSettings(crawl: Crawl, order: Order, overrides: Partial<Settings>): Partial<Crawl> {
  const settings = { ...order.spider.settings, ...overrides };
  return { overrides, settings, capped: settings.maxPages === crawl.settings.maxPages ? crawl.capped : undefined };
}

/** What keeps the stack's Lambda from running this spider as it stands here, if anything. */
export function deploymentGap(
  order: Order,
  deployed: Map<string, string> | undefined,
): 'missing' | 'stale' | undefined {
  if (!deployed || !order.compiled) return undefined;
  const hash = deployed.get(order.spider.name);
  return hash === undefined ? 'missing' : hash === order.compiled.codeHash ? undefined : 'stale';
}

export function explainGap({ spider }: Order, gap: 'missing' | 'stale'): string {
  return gap === 'missing'
    ? `The spider ${spider.name} is not deployed. Put its file in spiders/ and run \`npx cdk deploy\`.`
    : `The deployed spider ${spider.name} differs from the one here, and is the one that runs. \`npx cdk deploy\` updates it.`;
}
