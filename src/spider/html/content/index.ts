// What `page.content()` gives: a page's main content, and what the page says of it.
import { oncePer } from '../../../util/collections.ts';
import type { Document } from '../document.ts';
import { authorOf } from './author.ts';
import { snippetsOf, type Snippet } from './byline.ts';
import { headlineOf, siteNameTest } from './headline.ts';
import { languageOf } from './language.ts';
import { publishedOf } from './published.ts';
import { Statements } from './statements.ts';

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

const NOTHING: ContentMetadata = { headline: null, author: null, published: null, language: null };

export const metadataOf = oncePer((document: Document): ContentMetadata =>
  document.isHtml ? read(document) : NOTHING,
);

function read(document: Document): ContentMetadata {
  const statements = new Statements(document);
  const isSiteName = siteNameTest(document, statements);
  const headline = headlineOf(document, statements, isSiteName);
  const language = languageOf(document, statements);
  // Most articles state all that is wanted, so their visible text is never searched.
  let found: Snippet[] | undefined;
  const snippets = (): Snippet[] => (found ??= statements.isCatalogue ? [] : snippetsOf(document, headline?.node));
  return {
    headline: headline?.text ?? null,
    author: authorOf(statements, snippets, isSiteName) ?? null,
    published: publishedOf(document, statements, snippets, language) ?? null,
    language: language ?? null,
  };
}
