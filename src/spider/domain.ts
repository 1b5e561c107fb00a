import { domainToUnicode } from 'node:url';
import { parse } from 'tldts';
import { quoteUrl, readTypedUrl } from './url-typed.ts';

/** The wildcard of `*.example.com`, `.example.com` or `https://*.example.com/`. */
const WILDCARD = /^(\s*["'<“‘]?(?:https?:\/\/)?)\*?\./i;
/** As a URL it would be one address and a path. */
const RANGE = /^(?:[\d.]+|[\da-f]*:[\da-f]*:[\da-f:]*)\/\d+$/i;

/** Whether unrelated sites lie below this name, as with `co.uk` and `github.io`. */
export function isPublicSuffix(name: string): boolean {
  const { publicSuffix, isIcann, isPrivate } = parse(name, { allowPrivateDomains: true, extractHostname: false });
  return publicSuffix === name && Boolean(isIcann || isPrivate);
}

/** Reads a domain or an IP address out of whatever a person pastes for one. The port and a leading www are dropped. */
export function readTypedDomain(text: string): { domain: string } | { problem: string } {
  const bare = text.replace(WILDCARD, '$1').trim();
  if (RANGE.test(bare)) return { problem: `${quoteUrl(text)} is a range of addresses. Give each address by itself.` };
  // A single word is no URL, but may be a suffix such as "com".
  const word = /^[\p{L}\p{M}-]+\.?$/u.test(bare) && URL.parse(`http://${bare}`);
  const typed = word && isPublicSuffix(withoutDot(word.hostname)) ? { url: word.href } : readTypedUrl(bare);
  if ('problem' in typed) {
    return { problem: `${quoteUrl(text)} is not a domain. Give one such as example.com, an IP address or a URL.` };
  }
  const hostname = withoutDot(new URL(typed.url).hostname);
  const host = hostname.replace(/^www\./, '');
  // Without its www, www.gov.uk would stand for every site under gov.uk.
  return { domain: isPublicSuffix(host) ? hostname : host };
}

/** The value for the nearest domain that `host` is on. A host and its www are one. */
export function nearestOn<Value>(host: string, valueOf: (domain: string) => Value | undefined): Value | undefined {
  for (let domain = `www.${host}`; ; domain = domain.slice(domain.indexOf('.') + 1)) {
    const value = valueOf(domain);
    if (value !== undefined || !domain.includes('.')) return value;
  }
}

export function isOnDomain(host: string, domain: string): boolean {
  return `.www.${host}`.endsWith(`.${domain}`);
}

/** An international name is shown both ways, since either alone can mislead. */
export function showDomain(domain: string): string {
  const unicode = domain.includes('xn--') && domainToUnicode(domain);
  return unicode ? `${unicode} (${domain})` : domain;
}

const withoutDot = (hostname: string): string => hostname.replace(/\.$/, '');
