// Turns a page's links into requests. This file serves `page.follow()`, extract.ts `page.links()` and download.ts
// `page.download()`.
import { rememberLast } from '../../util/collections.ts';
import { UsageError } from '../../util/errors.ts';
import type { FollowTarget } from '../context.ts';
import type { Document } from '../html/document.ts';
import { Matches, type Selected } from '../html/select/selection.ts';
import { attributeOf, contains, elementsNamed, inDocumentOrder, stringValue, type Node } from '../html/tree/node.ts';
import { HTML_ELEMENTS } from '../html/tree/tags.ts';
import { pastLimit } from '../html/tree/writer.ts';
import { requestFrom, type RequestTemplate } from '../request/build.ts';
import type { Request } from '../request/request.ts';
import { robotsSay } from '../robots/tags.ts';
import { withoutUserinfo } from '../url/resolve.ts';
import { hasRel, ownReferrerPolicy, referrerPolicyOf } from './referrer-policy.ts';

const LINK_TAGS = new Set(['a', 'area', 'frame', 'iframe']);
const PAGE_ADDRESS = /(?:^|\/)[^./]*$|\.(?:[sx]?html?|php\d?|aspx?|jspx?|cfm|cgi)$/i;
const FILE_ENDING =
  /\.([sx]?html?|php\d?|phtml|aspx?|ashx|jspx?|cfm|cgi|pl|py|do|action|xml|rss|atom|json|txt|md|csv|pdf|zip|gz|jpe?g|png|gif|webp|svg|js|css|mp[34])(#|$)/i;

/**
 * Whether a string given to `follow` is a CSS selector and not an address. The answer depends on the string alone,
 * never on the page, so that "li.next a" does not turn into an address on the last page.
 */
export const isSelector = rememberLast((text): boolean => {
  const trimmed = text.trim();
  // What stands in quotes, brackets or parentheses may be anything, as in a[href$=".html"].
  const outline = trimmed.replaceAll(/"[^"]*"|'[^']*'/g, '').replaceAll(/\[[^[\]]*\]|\([^()]*\)/g, '[]');
  if (/^\.{0,2}$|^#$|^#!|^\.\.|[/?%&]/.test(outline) || FILE_ENDING.test(outline)) return false;
  const tag = /^[\w-]*/.exec(outline)![0];
  if (tag === outline) return LINK_TAGS.has(tag);
  if (tag === '') return /^[.#[*:>]/.test(outline);
  if (HTML_ELEMENTS.has(tag.toLowerCase())) return true;
  // Not an HTML element: a scheme such as "mailto:", a name such as "v1.2", or a custom or XML element.
  return !/^[\w+.-]+:(?!:)/.test(outline) && /[\s>[]|::/.test(trimmed);
});

/** A link as the page wrote it, and the element that it came from. */
export interface WrittenLink {
  address: string;
  element?: Node;
}

function ownAddress(element: Node): string | undefined {
  if (element.name === 'iframe' && attributeOf(element, 'srcdoc') !== undefined) return undefined;
  if (element.name === 'frame' || element.name === 'iframe') {
    // A lazy loader leaves the frame blank until it is scrolled to.
    const source = attributeOf(element, 'src');
    return (source && !/^(?:about|data):/.test(source) ? source : attributeOf(element, 'data-src')) || undefined;
  }
  return attributeOf(element, 'href') ?? attributeOf(element, 'xlink:href');
}

/** The address of an `object` or `embed` that shows a page, as a frame does. Most hold a film, a picture or a PDF. */
export function embeddedPageOf(element: Node): string | undefined {
  if (element.name !== 'object' && element.name !== 'embed') return undefined;
  const address = attributeOf(element, element.name === 'object' ? 'data' : 'src')?.trim();
  const type = attributeOf(element, 'type');
  return address && (type ? /html/i.test(type) : PAGE_ADDRESS.test(address.split(/[?#]/, 1)[0]!)) ? address : undefined;
}

/** The links at or inside these elements. Nested elements are searched once. */
export function linksInside(holders: readonly Node[]): WrittenLink[] {
  let searched: Node | undefined;
  const links: WrittenLink[] = [];
  for (const holder of holders) {
    if (searched?.tree === holder.tree && holder.index >= searched.index && holder.end <= searched.end) continue;
    searched = holder;
    for (const element of elementsNamed(holder, ...LINK_TAGS, 'object', 'embed')) {
      const address = LINK_TAGS.has(element.name) ? ownAddress(element) : embeddedPageOf(element);
      if (address !== undefined) links.push({ address, element });
    }
  }
  return links;
}

/** For following beside a selector, which could not tell these from other embeds. */
export function embeddedPagesOf(document: Document): { url: string }[] {
  return document.withSrcdocs.flatMap((own) =>
    own.select('object, embed').flatMap((element) => {
      const address = own.isInert(element) ? undefined : embeddedPageOf(element);
      const url = address && own.resolve(address);
      return url ? { url } : [];
    }),
  );
}

/** The links of the `srcdoc` frames at or inside these elements. */
export function linksInSrcdocs(document: Document, holders: readonly Node[]): WrittenLink[] {
  if (document.srcdocs.size === 0) return [];
  const frames = inDocumentOrder([...holders]).flatMap((holder, at, all) =>
    at > 0 && contains(all[at - 1]!, holder) ? [] : elementsNamed(holder, 'iframe'),
  );
  return frames
    .flatMap((frame) => document.srcdocs.get(frame)?.withSrcdocs ?? [])
    .flatMap((inner) =>
      linksInside([inner.root]).flatMap(({ address, element }) =>
        inner.isInert(element!) ? [] : { address: inner.resolve(address) ?? address, element },
      ),
    );
}

/** The address that a match itself stands for. */
function addressOf(match: Selected): WrittenLink | undefined {
  if (typeof match === 'string') return match.trim() ? { address: match } : undefined;
  if (match.kind === 'attribute') return { address: match.value, element: match.parent };
  if (match.kind === 'text') return addressOf(match.value);
  const address = ownAddress(match) ?? (LINK_TAGS.has(match.name) ? undefined : attributeOf(match, 'src'));
  if (address !== undefined) return { address, element: match };
  // Feeds and sitemaps write an address as an element's text.
  return match.tree.xml && match.end === match.index + 2 ? addressOf(stringValue(match)) : undefined;
}

function linksOfMatches(matches: readonly Selected[]): WrittenLink[] {
  const links: WrittenLink[] = [];
  const holders: Node[] = [];
  for (const match of matches) {
    const link = addressOf(match);
    if (link) links.push(link);
    else if (typeof match !== 'string' && !LINK_TAGS.has(match.name)) holders.push(match);
  }
  return holders.length > 0 ? links.concat(linksInside(holders)) : links;
}

export function linksOfTarget(document: Document, target: unknown): WrittenLink[] {
  if (target === undefined || target === null) return [];
  if (Array.isArray(target)) return target.flatMap((one) => linksOfTarget(document, one));
  if (target instanceof Matches) return linksOfMatches(Matches.of(target));
  if (target instanceof URL) return [{ address: target.href }];
  if (typeof target === 'string') {
    if (!isSelector(target)) return [{ address: target }];
    const matches = document.select(target);
    return linksOfMatches(matches).concat(linksInSrcdocs(document, matches));
  }
  const { url } = target as { url?: unknown };
  if (typeof url === 'string') return [{ address: url, element: document.elements.get(target) }];
  throw new UsageError('follow() takes a CSS selector, an address, a selection, a link, or a list of them.');
}

/** Calls `take` for each link that leads somewhere. A bad link is dropped and costs the others nothing. */
export function eachUsable(
  document: Document,
  links: WrittenLink[],
  take: (url: string, element?: Node) => void,
): void {
  const { settings } = document;
  if (links.length > settings.maxLinks) throw pastLimit('maxLinks', settings);
  for (const { address, element } of links) {
    const url = element && document.isInert(element) ? undefined : document.resolve(address);
    if (url) take(withoutUserinfo(url), element);
  }
}

export function withReferrer(document: Document, template: RequestTemplate): RequestTemplate {
  const referrerPolicy = referrerPolicyOf(document);
  return { ...template, referrer: document.response.url, ...(referrerPolicy && { referrerPolicy }) };
}

/** `see` is shown each link that is followed, also one that repeats an address. */
export function follow(
  document: Document,
  target: FollowTarget,
  template: RequestTemplate,
  see?: (url: string, element?: Node) => void,
): Request[] {
  if (robotsSay(document, 'nofollow')) return [];
  const shared = withReferrer(document, template);
  const requests = new Map<string, Request>();
  eachUsable(document, linksOfTarget(document, target), (url, element) => {
    if (element && document.settings.obeyNofollow && hasRel(element, 'nofollow')) return;
    see?.(url, element);
    if (requests.has(url)) return;
    const referrerPolicy = element && ownReferrerPolicy(element);
    requests.set(url, requestFrom(url, referrerPolicy ? { ...shared, referrerPolicy } : shared));
  });
  return [...requests.values()];
}
