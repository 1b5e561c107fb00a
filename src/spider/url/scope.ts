import { isIPv6 } from 'node:net';
import { getDomain } from 'tldts';
import { UsageError } from '../../util/errors.ts';
import { quoteUrl } from './typed.ts';

interface HostParts {
  /** The URL up to and including the slash that starts its path. */
  prefix: string;
  hostname: string;
  /** Without a leading www. */
  host: string;
  /** Empty for the scheme's default. */
  port: string;
  site: string;
}

// Most links are on the same origin as the one before.
let latest: HostParts | undefined;
const byPrefix = new Map<string, HostParts>();
const MOST_ORIGINS = 1000;

function hostPartsOf(url: string): HostParts {
  if (latest && url.startsWith(latest.prefix)) return latest;
  return (latest = byPrefix.get(url.slice(0, url.indexOf('/', 'https://'.length) + 1)) ?? readHostParts(url));
}

function readHostParts(url: string): HostParts {
  const { protocol, host: authority, hostname: written, port } = new URL(url);
  const hostname = written.replace(/(?<=.)\.$/, '');
  const host = hostname.replace(/^www\.(?=.)/, '');
  const parts = { prefix: `${protocol}//${authority}/`, hostname, host, port, site: port ? `${host}:${port}` : host };
  if (byPrefix.size >= MOST_ORIGINS) byPrefix.clear();
  byPrefix.set(parts.prefix, parts);
  return parts;
}

/** Null for an IP address, a single label or a public suffix. */
function registrableDomain(hostname: string): string | null {
  return getDomain(hostname, { allowPrivateDomains: true, extractHostname: false, validateHostname: false });
}

/** The name under which politeness is kept, so that www.example.com and example.com share their limits. */
export function hostOf(url: string): string {
  return hostPartsOf(url).host;
}

/** The site that a seed stands for. */
export function siteOf(url: string): string {
  return hostPartsOf(url).site;
}

export function isOnSite(url: string, site: string): boolean {
  const parts = hostPartsOf(url);
  if (parts.site === site) return true;
  if (!parts.site.endsWith(`.${site}`)) return false;
  // Whoever has github.io does not own what is below it.
  const domain = registrableDomain(parts.hostname);
  return domain !== null && domain.length <= site.replace(/:\d+$/, '').length;
}

/** Whether two URLs are on one host, or under one registered domain. */
export function sameOwner(urlA: string, urlB: string): boolean {
  const [a, b] = [hostPartsOf(urlA), hostPartsOf(urlB)];
  if (a.host === b.host) return true;
  const domain = registrableDomain(a.hostname);
  return domain !== null && domain === registrableDomain(b.hostname);
}

/** Accepts the URLs on these domains and below them, or every URL if there are none. */
export function domainFilter(allowedDomains: readonly string[]): (url: string) => boolean {
  if (allowedDomains.length === 0) return () => true;
  const allowed = new Set(allowedDomains.map(readDomain));
  return (url) => {
    const { hostname, port } = hostPartsOf(url);
    for (let domain = hostname; ; domain = domain.slice(domain.indexOf('.') + 1)) {
      if (allowed.has(domain) || (port && allowed.has(`${domain}:${port}`))) return true;
      if (!domain.includes('.')) return false;
    }
  };
}

function readDomain(entry: string): string {
  const written = entry
    .trim()
    .replace(/^(?:https?:)?\/\//i, '')
    .replace(/^\*?\./, '');
  const url = /^\/|^[^/]*:\//.test(written) ? null : URL.parse(`http://${isIPv6(written) ? `[${written}]` : written}`);
  if (!url || url.username || url.password || !/^(?:\[.*\]|[\w-]+(?:\.[\w-]+)*\.?)$/.test(url.hostname)) {
    throw new UsageError(
      `allowedDomains holds ${quoteUrl(entry)}, which is not a domain. Give each as an entry of its own, such as "example.com", which covers its subdomains too.`,
    );
  }
  const { hostname, host, port } = hostPartsOf(url.href);
  // Without its www, www.gov.uk would let in every site under gov.uk.
  const domain = registrableDomain(host) === null ? hostname : host;
  return port && port !== '443' ? `${domain}:${port}` : domain;
}
