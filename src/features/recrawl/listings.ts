// Tells the pages that list others, where a new page would show, from those that only have something to say.
import { LRUCache } from 'lru-cache';
import type { Document } from '../../spider/html/document.ts';
import { attributeOf, type Node } from '../../spider/html/tree/node.ts';
import { UNSEEN } from '../../spider/html/tree/tags.ts';
import type { Request } from '../../spider/request/request.ts';

const AROUND_CONTENT = new Set(['nav', 'aside', 'footer']);
const ABOUT_THE_PAGE = /\b(tag|category|author|prev|next|license)\b/i;
const NUMBERED = /[?&](?:paged?|pg|start|offset)=\d+(?:&|$)|\/page\/\d+\/?$/;
/** A link that follows so many characters is part of a sentence. */
const SENTENCE = 40;
/** A page with less text than this, and no picture, may be a section that has no entries yet. */
const NEARLY_EMPTY = 200;
/** The links that so many pages all have are the site's menu. */
const MENU_PAGES = 5;
const MAX_MENU_LINKS = 200;

interface Outline {
  /** Every link, and whether it stands by itself in the content, as an entry of a list does. */
  links: Map<string, boolean>;
  /** Counted up to NEARLY_EMPTY. */
  characters: number;
  hasPicture: boolean;
}

/** In doubt it takes a page for a listing, which costs a request where the opposite could cost a page. */
export class Listings {
  readonly #menus = new LRUCache<string, { links: Set<string>; pages: number }>({ max: 1000 });

  /** `requests` are those that the page gave, and `isInScope` says which of them the crawl makes. */
  isListing(
    document: Document,
    site: string,
    requests: readonly Request[],
    isInScope: (request: Request) => boolean,
  ): boolean {
    const { links, characters, hasPicture } = outlineOf(document);
    const menu = this.#menuWith(site, links);
    const { url } = document.response;
    const own = pathOf(url);
    const isEntry = (request: Request): boolean => {
      const isApart = links.get(request.url);
      if (isApart === undefined || request.asset || request.acts || request.url === url || menu?.has(request.url))
        return false;
      const path = pathOf(request.url);
      const isAbove = own.startsWith(path) && !request.url.includes('?');
      const isBelow = path !== own && path.startsWith(own) && own.indexOf('/', 'https://'.length) < own.length - 1;
      return (isBelow || (isApart && !isAbove)) && isInScope(request);
    };
    const mayBeEmptySection = characters < NEARLY_EMPTY && !hasPicture && (url.endsWith('/') || links.has(url));
    // A gallery's pages may list nothing but pictures and each other.
    const isOfPager = (link: string): boolean => NUMBERED.test(link) && pathOf(link) === own;
    return mayBeEmptySection || NUMBERED.test(url) || requests.some((one) => isOfPager(one.url) || isEntry(one));
  }

  /** Narrows the site's menu to what this page has of it. Undefined until enough pages have been seen. */
  #menuWith(site: string, links: Outline['links']): Set<string> | undefined {
    const menu = this.#menus.get(site) ?? { links: new Set([...links.keys()].slice(0, MAX_MENU_LINKS)), pages: 0 };
    for (const url of menu.links) if (!links.has(url)) menu.links.delete(url);
    this.#menus.set(site, menu);
    return ++menu.pages >= MENU_PAGES ? menu.links : undefined;
  }
}

/** The URL up to its query, as a folder. */
function pathOf(url: string): string {
  const path = url.split('?', 1)[0]!;
  return path.endsWith('/') ? path : `${path}/`;
}

function outlineOf(document: Document): Outline {
  const outline: Outline = { links: new Map(), characters: 0, hasPicture: false };
  let contentFrom = 0;
  const { tree } = document;
  for (let at = 0; at < tree.size; at++) {
    const { kind, name } = tree.tagAt(at);
    const isContent = at >= contentFrom;
    if (kind === 'text') {
      if (isContent && outline.characters < NEARLY_EMPTY) outline.characters += tree.textAt(at).trim().length;
    } else if (name === 'a' || name === 'area') {
      const href = tree.attribute(tree.attributesAt(at), 'href');
      const url = href === undefined || href.startsWith('#') ? undefined : document.resolve(href);
      if (url && !outline.links.get(url)) outline.links.set(url, isContent && standsApart(tree.nodeAt(at)));
    } else if (UNSEEN.has(name)) at = tree.endAt(at) - 1;
    else if (isContent && AROUND_CONTENT.has(name)) contentFrom = tree.endAt(at);
    else if (isContent && name === 'img') outline.hasPicture = true;
  }
  return outline;
}

function standsApart(link: Node): boolean {
  const previous = link.parent?.name === 'p' ? link.previous : undefined;
  const isInSentence = previous?.kind === 'text' && previous.value.trim().length >= SENTENCE;
  return !isInSentence && !ABOUT_THE_PAGE.test(attributeOf(link, 'rel') ?? '');
}

/** As in /2026/05/, /2026/05/17/page/2 and ?m=202605. */
const ARCHIVE = /[/=]((?:19|20)\d\d)[-/]?(0[1-9]|1[0-2])(?:[-/]?[0-3]\d)?(?:\/page\/\d+)?\/?$/;

/** Whether this is the archive of a month, or of a day in one, that was over by `time` in every time zone. */
export function isArchiveBefore(url: string, time: number): boolean {
  const [, year, month] = ARCHIVE.exec(url) ?? [];
  return year !== undefined && Date.UTC(Number(year), Number(month), 2) <= time;
}
