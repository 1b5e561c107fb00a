import type { Crawl } from '../../engine/crawl/crawls.ts';
import { digest } from '../../engine/ledger/rows.ts';
import { STORE } from '../../spider/links/download.ts';
import type { Request } from '../../spider/request/request.ts';
import { SETTINGS, type Settings } from '../../spider/settings/index.ts';
import type { Setting } from '../../spider/settings/kinds.ts';
import { rememberLast } from '../../util/collections.ts';
import { stringifyExact } from '../../util/json/exact.ts';

/** Raise one when a release makes anything else of the same page, so that no earlier result is kept. */
const METHODS = { pages: 5, downloads: 1 };

/** The fields of a request that its callback's result does not depend on. */
const INCIDENTAL = new Set<string>([
  'url',
  'atLarge',
  'dedupe',
  'download',
  'label',
  'listed',
  'maxAgeMs',
  'modifiedAt',
  'nofollow',
  'onError',
  'priority',
  'redirects',
  'referrer',
  'referrerPolicy',
  'timeoutMs',
] satisfies (keyof Request)[]);

export function isDownload(crawl: Crawl, request: Request): boolean {
  return request.callback === STORE || crawl.itemStream === 'images';
}

/**
 * Two requests with the same signature make the same of the same response. `catalogue` is its revision, for a crawl
 * that throws away the images which are not in it.
 */
export function signer(crawl: Crawl, settings: Settings, catalogue?: string): (request: Request) => string {
  const neutral = new Set(settingsAffecting('nothing'));
  const ofPages = digest(
    JSON.stringify([METHODS.pages, crawl.codeHash, sorted(crawl.args), sorted(settings, neutral)]),
  );
  const ofDownloads = digest(
    JSON.stringify([METHODS.downloads, catalogue, settingsAffecting('downloads').map((name) => settings[name])]),
  );
  const digestOf = rememberLast(digest);
  return (request) => {
    const own =
      request.callback === STORE
        ? [request.headers, request.proxy, request.download?.picture]
        : sorted(request, INCIDENTAL);
    return digestOf((isDownload(crawl, request) ? ofDownloads : ofPages) + stringifyExact(own));
  };
}

function settingsAffecting(what: Setting<unknown>['affects']): (keyof Settings)[] {
  return [...SETTINGS].flatMap(([name, { affects }]) => (affects === what ? (name as keyof Settings) : [])).sort();
}

function sorted(fields: object, except?: Set<string>): [string, unknown][] {
  return Object.entries(fields)
    .filter(([name, value]) => value !== undefined && !except?.has(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
