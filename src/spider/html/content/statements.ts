// What a page says of itself to programs: its meta tags and its JSON-LD.
import { decodeHTMLStrict } from 'entities/decode';
import { isPlainObject } from '../../shape.ts';
import type { Document } from '../document.ts';
import { sharedJsonLdOf } from '../extract/structured.ts';
import { attributeOf, elementsNamed, type Node } from '../tree/node.ts';
import { collapseSpace } from '../tree/write-out.ts';

type Thing = Record<string, unknown>;

/** No headline, name or date is longer. */
export const MAX_LENGTH = 500;

const WORK = /Article$|Posting$|^(BlogPost|Report|Recipe|HowTo|Review|Question|PodcastEpisode|Thesis|Chapter)$/i;
const OTHER_WORK = /\b(CreativeWork|VideoObject|AudioObject|Dataset|Course|Photograph|Guide|SoftwareSourceCode)$/;
const TAG = /<\/?(a|b|i|em|strong|span|p|br)\b[^<>]*>/g;
const PAGE = /Page$/i;
const GOODS = /\b(Product|ProductGroup|CollectionPage|SearchResultsPage|ProfilePage)$/i;

export class Statements {
  /** The elements `h1` to `h3`. */
  readonly headings: Node[] = [];
  html: Node | undefined;
  /** The article, post or recipe that the page holds, in each of its descriptions. */
  readonly works: Thing[];
  /** The descriptions of the page itself. */
  readonly pages: Thing[];
  readonly #root: Node;
  readonly #things: Thing[];
  readonly #titles: string;
  readonly #metas = new Map<string, Node[]>();
  #byId: Map<unknown, Thing> | undefined;

  constructor(document: Document) {
    const root = (this.#root = document.root);
    for (const node of elementsNamed(root, 'html', 'meta', 'h1', 'h2', 'h3')) {
      if (document.isInert(node)) continue;
      if (node.name === 'meta') this.#addMeta(node);
      else if (node.name === 'html') this.html ??= node;
      else this.headings.push(node);
    }
    const top = sharedJsonLdOf(root);
    this.#things = [
      ...top,
      ...top.flatMap(({ mainEntity }) => (mainEntity ? [mainEntity].flat().filter(isPlainObject) : [])),
    ];
    this.pages = this.#ofType(PAGE);
    // Reviews and questions are mostly a part of something else.
    const isReview = this.#ofType(GOODS).length === 0 && this.#ofType(/\bReview$/).length === 1;
    const isQuestion = this.#ofType(/QAPage$/).length > 0;
    const works = this.#ofType(WORK).filter(
      (work) => (isReview || !isOfType(work, /\bReview$/)) && (isQuestion || !isOfType(work, /Question$/)),
    );
    const articles = works.filter((work) => isOfType(work, /Article$|Posting$/i));
    // A list describes each of its entries, and an article may describe those that it recommends.
    const titleOf = ({ headline, name }: Thing): string | undefined => tidy(headline ?? name)[0];
    const titles = new Set(articles.flatMap((article) => titleOf(article) ?? []));
    this.#titles = [document.title.slice(0, MAX_LENGTH), this.meta('og:title')[0] ?? ''].join('\n');
    const named = titles.size > 1 ? articles.filter((article) => this.#titles.includes(titleOf(article) ?? '\0')) : [];
    const isOne = titles.size <= 1 || (titles.size === 2 && this.meta('og:type')[0] === 'article');
    this.works = named.length > 0 || !isOne ? named : [...new Set([...articles, ...works])];
  }

  get isArticle(): boolean {
    return this.works.length > 0 || this.meta('og:type')[0] === 'article';
  }

  /** A product or a list, whose names and dates are those of its reviews or entries. */
  get isCatalogue(): boolean {
    return this.works.length === 0 && (this.#ofType(GOODS).length > 0 || /product/.test(this.meta('og:type')[0] ?? ''));
  }

  /** Those that the page gives as its own. */
  get addresses(): string[] {
    const canonical = elementsNamed(this.#root, 'link').find((link) => attributeOf(link, 'rel') === 'canonical');
    return [...tidy(canonical && attributeOf(canonical, 'href')), ...this.meta('og:url')];
  }

  /** Of a video, a data set or the like, if the page describes just one and is about it. */
  get otherWorksDates(): string[] {
    const others = this.#ofType(OTHER_WORK);
    const [name] = others.length === 1 ? tidy(others[0]!.headline ?? others[0]!.name) : [];
    if (!name || !this.#titles.includes(name)) return [];
    return ['datePublished', 'uploadDate', 'dateCreated'].flatMap((property) => this.texts(others, property));
  }

  get siteNames(): string[] {
    return [
      ...this.meta('og:site_name', 'application-name'),
      ...this.texts(this.#ofType(/\b(WebSite|Organization)$/i), 'name'),
      ...this.texts(this.works, 'publisher'),
    ];
  }

  /** The contents of the meta tags with these names, in the order of the names. "dcterms:" counts as "dc.". */
  meta(...names: string[]): string[] {
    const contents: string[] = [];
    for (const name of names)
      for (const meta of this.#metas.get(name) ?? []) contents.push(...tidy(attributeOf(meta, 'content')));
    return contents;
  }

  metaLike(pattern: RegExp): string[] {
    return [...this.#metas.keys()].flatMap((name) => (pattern.test(name) ? this.meta(name) : []));
  }

  /** A property's values. One that is a thing, or refers to one, gives that thing's name. */
  texts(things: Thing[], property: string): string[] {
    return things
      .flatMap((thing) => thing[property])
      .flatMap((value) => {
        const named = this.#lookUp(value);
        if (!named) return tidy(value);
        const parts = [named.givenName, named.familyName].flatMap(tidy).join(' ');
        return tidy([named.name ?? named['@value'] ?? parts].flat()[0]);
      });
  }

  #lookUp(value: unknown): Thing | undefined {
    if (isPlainObject(value) && (value.name || !value['@id'])) return value;
    this.#byId ??= new Map(
      this.#things
        .flatMap((thing) => [thing, thing.author, thing.publisher].flat())
        .filter(isPlainObject)
        .flatMap((thing) => (thing['@id'] && (thing.name ?? thing.familyName) ? [[thing['@id'], thing]] : [])),
    );
    return this.#byId.get(isPlainObject(value) ? value['@id'] : value);
  }

  #ofType(type: RegExp): Thing[] {
    return this.#things.filter((thing) => isOfType(thing, type));
  }

  /** Microdata is about the element around it, which may be a comment. */
  #standsForPage(element: Node): boolean {
    const isLarge = element.end - element.index > this.#root.end / 3;
    return (
      element.name === 'head' || (isLarge && /(Article|BlogPosting)$/.test(attributeOf(element, 'itemtype') ?? ''))
    );
  }

  #addMeta(meta: Node): void {
    for (const attribute of ['property', 'name', 'http-equiv', 'itemprop']) {
      let name = attributeOf(meta, attribute)?.trim().toLowerCase();
      if (!name || (attribute === 'itemprop' && !this.#standsForPage(meta.parent!))) continue;
      if (name.startsWith('dc')) name = name.replace(/^dc(terms)?[.:]/, 'dc.');
      if (!this.#metas.has(name)) this.#metas.set(name, []);
      this.#metas.get(name)!.push(meta);
    }
  }
}

function isOfType({ '@type': types }: Thing, type: RegExp): boolean {
  const isIt = (name: unknown): boolean => typeof name === 'string' && type.test(name);
  return Array.isArray(types) ? types.some(isIt) : isIt(types);
}

/** Templates often escape a value once too often, or leave its tags in. */
function tidy(value: unknown): string[] {
  if (typeof value !== 'string' || value.length > MAX_LENGTH) return [];
  const text = collapseSpace(/[&<]/.test(value) ? decodeHTMLStrict(value).replaceAll(TAG, ' ') : value);
  return text && !/^(null|undefined|none|n\/a)$|\{\{|%%/i.test(text) ? [text] : [];
}
