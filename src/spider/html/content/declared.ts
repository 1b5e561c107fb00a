// What a page's meta tags and JSON-LD say that helps to find its main text.
import { decodeHTML } from 'entities/decode';
import { isPlainObject } from '../../shape.ts';
import type { Document } from '../document.ts';
import { jsonLdOf } from '../extract/structured.ts';
import { attributeOf, elementsNamed, stringValue, type Node } from '../tree/node.ts';

const METAS = new Set(['description', 'og:description', 'og:title', 'og:type', 'og:url', 'og:site_name']);
const DECLARED_TEXT = /"(?:description|articleBody|text)": ?"[^"]{40,1500}/g;
const TYPE = /"@type"\s*:\s*(?:\[[^\]]{0,200}|"[^"]{0,80})/g;

export class Declared {
  readonly titles: string;
  /** The beginnings of what it gives as its description or text. */
  readonly descriptions: string;
  /** Where it was found, and where it says that it is. */
  readonly addresses: string[];
  /** What Open Graph says that the page is. */
  readonly type: string;
  readonly siteName: string;
  /** The types of all that its JSON-LD describes, at any depth. */
  readonly types: string;
  readonly #root: Node;

  constructor(document: Document) {
    const metas = new Map<string, string | undefined>();
    let json = '';
    for (const node of elementsNamed((this.#root = document.root), 'script', 'meta', 'link')) {
      if (node.name === 'script') {
        if (attributeOf(node, 'type')?.includes('ld+json')) json += stringValue(node);
      } else if (node.name === 'meta') {
        const name = attributeOf(node, 'property') ?? attributeOf(node, 'name') ?? '';
        if (METAS.has(name) && !metas.has(name)) metas.set(name, attributeOf(node, 'content'));
      } else if (!metas.has('canonical') && attributeOf(node, 'rel') === 'canonical') {
        metas.set('canonical', attributeOf(node, 'href'));
      }
    }
    const description = metas.get('description') ?? metas.get('og:description') ?? '';
    this.titles = `${document.title} ${metas.get('og:title') ?? ''}`;
    this.descriptions = [description, ...new Set(json.match(DECLARED_TEXT))].slice(0, 11).join(' ');
    this.addresses = [document.response.url, metas.get('canonical') ?? metas.get('og:url') ?? ''];
    this.type = metas.get('og:type') ?? '';
    this.siteName = metas.get('og:site_name') ?? '';
    this.types = json.match(TYPE)?.join(' ') ?? '';
  }

  /** The paragraphs of the longest text that the JSON-LD gives for the page's product, article or post. */
  paragraphs(isProduct: boolean): string[] {
    if (!/Product|Article|Posting/.test(this.types)) return [];
    const texts = jsonLdOf(this.#root)
      .flatMap((thing) => (isPlainObject(thing.mainEntity) ? [thing, thing.mainEntity] : [thing]))
      .map((thing) => {
        const type = JSON.stringify(thing['@type'] ?? '');
        if (/Article\b|Posting\b/.test(type)) return thing.articleBody ?? thing.text;
        return isProduct && /\bProduct(?:Group)?\b/.test(type) ? thing.description : undefined;
      });
    const longest = texts.reduce<string>(
      (best, text) => (typeof text === 'string' && text.length > best.length ? text : best),
      '',
    );
    // Templates leave tags in, and often escape them too.
    return decodeHTML(
      decodeHTML(longest)
        .replaceAll(/<\/?(?:p|br|li|div|h\d|tr)\b[^<>]*>/gi, '\n')
        .replaceAll(/<\/?[a-z][^<>]*>/gi, ''),
    )
      .split('\n')
      .map((line) => line.replaceAll(/\s+/g, ' ').trim())
      .filter(Boolean);
  }
}
