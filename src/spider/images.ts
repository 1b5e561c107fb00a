import type { Page } from './context.ts';

export { isHtml } from './content-type.ts';

const ADDRESS =
  /^(src|lowsrc|data-(.+-)?(src|original|lazy|lazyload|echo|url|image|img|full|hi-?res|zoom|(orig|large|medium)-file)(-(retina|2x))?)$/;
const CANDIDATES = /^(data-(.+-)?)?srcset$/;
const OPEN_GRAPH = /^(og:image(:url|:secure_url)?|twitter:image(:src)?)$/i;

/** The URLs in a srcset. A URL may hold commas, and ends only at white space. */
export function parseSrcset(srcset: string): string[] {
  const urls: string[] = [];
  const url = /[^ \t\n\f\r,][^ \t\n\f\r]*/g;
  const descriptors = /(?:[^,(]+|\([^)]*\)?)*/y;
  for (let found; (found = url.exec(srcset));) {
    let end = found[0].length;
    while (found[0][end - 1] === ',') end--;
    urls.push(found[0].slice(0, end));
    if (end < found[0].length) continue;
    descriptors.lastIndex = url.lastIndex;
    url.lastIndex += descriptors.exec(srcset)![0].length;
  }
  return urls;
}

function addressesIn(attributes: Record<string, string>): string[] {
  return Object.entries(attributes).flatMap(([name, value]) => {
    if (CANDIDATES.test(name)) return parseSrcset(value);
    // Lazy loaders use the same names for switches, as in data-lazy="true".
    return ADDRESS.test(name) && (name.endsWith('src') || /[./]/.test(value)) ? value : [];
  });
}

/** The absolute URLs of a page's pictures, each once. */
export function imagesOf(page: Pick<Page, 'css' | 'resolve'>): string[] {
  const unused = page.css('template:not([shadowrootmode])').length > 0 ? ':not(template:not([shadowrootmode]) *)' : '';
  const shown = page.css(`img${unused}, picture source${unused}`).map((element) => addressesIn(element.attrs()));
  const announced = page
    .css('meta[content]')
    .filter((meta) => [meta.attr('property'), meta.attr('name')].some((name) => OPEN_GRAPH.test(name?.trim() ?? '')))
    .map((meta) => meta.attr('content')!);
  // An empty address or a bare fragment would stand for the page itself.
  const addresses = [...shown.flat(), ...announced].filter((address) => !/^\s*(#|$)/.test(address));
  return [...new Set(addresses.flatMap((address) => page.resolve(address) ?? []))];
}
