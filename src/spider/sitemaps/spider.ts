// Sitemaps and feeds: the sitemap spider here, a seed's own in seed.ts, the requests for them in requests.ts, and
// their parser in read.ts.
import { UsageError } from '../../util/errors.ts';
import type { Page, Patterns, SpiderContext } from '../context.ts';
import type { Callback, CallbackResult, Spider, SpiderDefinition } from '../definition.ts';
import type { WithPipelines } from '../items/typed-steps.ts';
import { isAllowed, PATTERNS } from '../links/patterns.ts';
import type { AnyCallbacks, NoCallbacks } from '../request/options.ts';
import type { Request } from '../request/request.ts';
import { BOOLEAN, checkShape, FUNCTION, isFunction, isString, STRINGS, type Shape } from '../shape.ts';
import { defineSpider, subjectOf } from '../spider.ts';
import type { SitemapEntry } from './read.ts';
import { endOf, requestSitemaps, sitemapCallbacks } from './requests.ts';

interface SitemapRule<Callbacks> {
  allow?: Patterns;
  deny?: Patterns;
  /** Gets the pages that pass this rule. The default is the spider's own. */
  parse?: (page: Page<Callbacks>) => CallbackResult;
}

interface SitemapOptions<Callbacks> {
  /** Sitemaps or feeds. A site's address, or its robots.txt, stands for the sitemaps that it names. */
  sitemapUrls: readonly string[] | ((context: SpiderContext) => readonly string[]);
  /** Each listed page goes to the first rule that it passes, or is left out. With no rules, all go to `parse`. */
  rules?: readonly SitemapRule<Callbacks>[];
  /** Which of the sitemaps in an index to read. The default is all. */
  followSitemaps?: Patterns;
  /** Leave out the pages and sitemaps whose `lastmod` is earlier. Those that have none are kept. */
  modifiedSince?: Date | string;
  /** Keep only the listed pages for which this is true. */
  filter?: (entry: SitemapEntry, context: SpiderContext) => boolean;
  /** Fetch each page's versions in other languages too. */
  alternates?: boolean;
}

export type SitemapSpiderDefinition<Callbacks> = Omit<SpiderDefinition<Callbacks>, 'start'> & SitemapOptions<Callbacks>;

const OPTIONS: Shape = {
  fields: {
    sitemapUrls: {
      expects: 'a list of URLs, or a function that returns one',
      accepts: (value) => isFunction(value) || STRINGS.accepts(value),
    },
    rules: { expects: 'a list', accepts: Array.isArray },
    followSitemaps: PATTERNS,
    modifiedSince: {
      expects: 'a Date, or a date such as "2026-01-31"',
      accepts: (value) =>
        (value instanceof Date || (isString(value) && /^\d{4}-\d\d-\d\d/.test(value))) && +new Date(value) >= 0,
    },
    filter: FUNCTION,
    alternates: BOOLEAN,
  },
};
const RULE: Shape = { fields: { allow: PATTERNS, deny: PATTERNS, parse: FUNCTION } };

function checkOptions(options: SitemapOptions<AnyCallbacks>, basics: object, subject: string): void {
  if (!options.sitemapUrls) throw new UsageError(`${subject}: add sitemapUrls, a list of sitemaps or of sites.`);
  if ('start' in basics) throw new UsageError(`${subject}: in place of start, make sitemapUrls a function.`);
  checkShape(options, OPTIONS, subject);
  options.rules?.forEach((rule, at) => checkShape(rule, RULE, `${subject}, rule ${at + 1}`));
  if (!('parse' in basics) && !options.rules?.every((rule) => rule.parse)) {
    throw new UsageError(`${subject}: add parse(page), to the spider or to each of its rules.`);
  }
}

/** A spider that fetches the pages that sitemaps list. */
export function defineSitemapSpider<
  Callbacks = NoCallbacks,
  A = unknown,
  B = unknown,
  C = unknown,
  D = unknown,
  E = unknown,
  F = unknown,
  G = unknown,
>(definition: NoInfer<SitemapSpiderDefinition<Callbacks>> & WithPipelines<Callbacks, A, B, C, D, E, F, G>): Spider {
  const subject = subjectOf(definition);
  const { sitemapUrls, rules, followSitemaps, modifiedSince, filter, alternates, ...basics } =
    definition as unknown as SitemapSpiderDefinition<AnyCallbacks>;
  checkOptions({ sitemapUrls, rules, followSitemaps, modifiedSince, filter, alternates }, basics, subject);
  const since = modifiedSince ? +new Date(modifiedSince) : -Infinity;
  const isRecent = ({ lastmod }: SitemapEntry): boolean => !lastmod || !(endOf(lastmod) < since);

  function visit(entry: SitemapEntry, page: Page<AnyCallbacks>): Request[] {
    if (!isRecent(entry) || (filter && !filter(entry, page))) return [];
    return [entry.url, ...((alternates && entry.alternates) || [])].flatMap((url) => {
      if (!rules?.length) return page.follow({ url });
      const at = rules.findIndex(({ allow, deny }) => isAllowed(url, allow, deny));
      return at < 0 ? [] : page.follow({ url }, { callback: rules[at]!.parse ? `rule:${at + 1}` : 'parse' });
    });
  }

  const own = defineSpider<AnyCallbacks>({
    ...basics,
    start: (context) =>
      (typeof sitemapUrls === 'function' ? sitemapUrls(context) : sitemapUrls).map((url) =>
        requestSitemaps(context, url),
      ),
  });
  const named = (rules ?? []).flatMap(({ parse }, at): [string, Callback][] =>
    parse ? [[`rule:${at + 1}`, parse]] : [],
  );
  return defineSpider<AnyCallbacks>({
    ...own,
    callbacks: {
      ...own.callbacks,
      ...Object.fromEntries(named),
      ...sitemapCallbacks({ visit, descends: (entry) => isRecent(entry) && isAllowed(entry.url, followSitemaps) }),
    },
  });
}
