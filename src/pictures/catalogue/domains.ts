import { stripVTControlCharacters } from 'node:util';
import { readTypedUrl } from '../../spider/url-typed.ts';

const NONE = /^(?:[-–—]*|none|n\/?a|null|nan|#n\/a)$/i;

/** Reads a cell such as `example.com; https://www.example.org/`. */
export function readDomains(cell: string): { domains: string[]; unclear: string[] } {
  const domains = new Set<string>();
  const unclear: string[] = [];
  for (const word of stripVTControlCharacters(cell)
    .split(/[\s\p{Cc},;|"'[\]]+/u)
    .filter((one) => !NONE.test(one))) {
    const typed = readTypedUrl(word.replace(/^\*?\./, ''));
    const host = 'url' in typed ? new URL(typed.url).hostname.replace(/\.$/, '') : '';
    if (host.includes('.') || host === 'localhost') domains.add(host.replace(/^www\.(?=.+\.)/, ''));
    else unclear.push(word);
  }
  return { domains: [...domains], unclear };
}

/** A licence for a domain covers its subdomains. */
export function isLicensed(licensedDomains: readonly string[], host: string): boolean {
  const name = host.toLowerCase().replace(/\.$/, '');
  return licensedDomains.some((domain) => name === domain || name.endsWith(`.${domain}`));
}
