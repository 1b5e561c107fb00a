import type { Crawl, SinkSpec } from '../engine/crawl/crawls.ts';
import { tableOf } from '../io/databases/delivery.ts';
import type { Spider } from '../spider/definition.ts';
import type { Settings } from '../spider/settings/index.ts';
import { layerSettings, type OuterSettings } from '../spider/settings/layers.ts';
import { deployCommand } from '../util/emulator-wording.ts';
import { UsageError } from '../util/errors.ts';

/** A spider, and where it came from. */
export interface SourcedSpider {
  spider: Spider;
  /** Absent for a built-in spider. */
  compiled?: SpiderCode;
  /** Someone who signed in to a console wrote the spider, or asks for its crawl. See confinement.ts. */
  confined?: true;
}

/** What a crawl is asked to be, apart from its seeds. */
export interface CrawlSpec extends SourcedSpider {
  args: Record<string, string>;
  /** Laid over the spider's own settings. */
  overrides: Partial<Settings>;
  /** The settings of the project and the environment in which it was asked for. */
  outerSettings?: OuterSettings;
  /** It is asked for just now by someone who signed in to a console. It is then confined too, unless it is an engineer's schedule whose job stays as it is. */
  bySignedIn?: true;
  /** The crawl whose snapshots it reads, in place of the web. */
  replayOf?: string;
}

/** What a worker needs to find the spider again. */
export type SpiderCode = Pick<Crawl, 'file' | 'codeHash' | 'definition'>;

export function spiderCodeOf({ compiled }: SourcedSpider): SpiderCode {
  return { file: compiled?.file, codeHash: compiled?.codeHash, definition: compiled?.definition };
}

export function settingsFor(spec: CrawlSpec, overrides = spec.overrides): Partial<Settings> {
  return layerSettings({ ...spec.outerSettings, spider: spec.spider.settings, overrides });
}

/** The changes that put new settings into force. */
export function withSettings(crawl: Crawl, spec: CrawlSpec, overrides: Partial<Settings>): Partial<Crawl> {
  const settings = settingsFor(spec, overrides);
  return { overrides, settings, capped: settings.maxPages === crawl.settings.maxPages ? crawl.capped : undefined };
}

/** The changes that give a crawl these sinks, in place of its own or beside them. */
export function withSinks(
  crawl: Pick<Crawl, 'sinks'>,
  sinks: SinkSpec[],
  others: 'keep' | 'drop',
): Pick<Crawl, 'sinks'> {
  const tables = new Set(sinks.map(tableOf));
  const kept = others === 'keep' ? (crawl.sinks ?? []).filter((spec) => !tables.has(tableOf(spec))) : [];
  return { sinks: kept.length + sinks.length > 0 ? [...kept, ...sinks] : undefined };
}

export function notDeployed(spider: string): UsageError {
  return new UsageError(
    `The spider ${spider} is not deployed. Put its file in spiders/ and run \`${deployCommand()}\`.`,
  );
}
