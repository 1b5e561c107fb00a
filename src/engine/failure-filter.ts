import { isOnDomain } from '../spider/domain.ts';
import { hostOf } from '../spider/scope.ts';
import type { Settings } from '../spider/settings/index.ts';
import { canonicalUrl } from '../spider/url.ts';
import type { FailureFilter } from './crawls.ts';
import { SEEDING, type Row } from './rows.ts';

/** A row answers to every address of its chain of redirects. */
export function failureTest({ reasons, hosts, urls }: FailureFilter, settings: Settings): (row: Row) => boolean {
  const canonical = (url: string): string => canonicalUrl(url, settings.ignoreParameters);
  const wanted = urls && new Set(urls.map(canonical));
  const fits = (url: string): boolean =>
    !url.startsWith(SEEDING) &&
    (!wanted || wanted.has(canonical(url))) &&
    (!hosts || hosts.some((domain) => isOnDomain(hostOf(url), domain)));
  return ({ reason = '', request: { url, redirects = [] } }) =>
    (!reasons || reasons.includes(reason)) && (!(hosts ?? urls) || [url, ...redirects].some(fits));
}
