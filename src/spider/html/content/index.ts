// What `page.content()` gives: a page's main content, and what the page says of it.
import type { Document } from '../document.ts';
import { openGraphOf } from '../extract/structured.ts';
import { attributeOf } from '../tree/node.ts';
import { readableTextOf } from '../tree/write-out.ts';

/** What a page says of its content. Whatever it does not state is null. */
export interface ContentMetadata {
  /** Without the site's name. */
  readonly headline: string | null;
  /** Several are joined with commas. */
  readonly author: string | null;
  /** In ISO 8601, as exact as the page has it: `2026-03`, `2026-03-04` or `2026-03-04T09:30:00+01:00`. */
  readonly published: string | null;
  /** A BCP 47 tag, such as `en` or `pt-BR`. */
  readonly language: string | null;
}

export function metadataOf(document: Document): ContentMetadata {
  if (!document.isHtml) return { headline: null, author: null, published: null, language: null };
  const [heading] = document.select('h1');
  const [html] = document.select('html');
  return {
    headline: (heading && readableTextOf(heading)) || document.title || null,
    author: document.metaContents('author')[0] || null,
    published: openGraphOf(document.root)['article:published_time'] || null,
    language: (html && attributeOf(html, 'lang')) || null,
  };
}
