import { attempt } from '../../../util/errors.ts';
import type { Document } from '../document.ts';
import { cached } from '../select/cache.ts';
import { attributeOf } from '../tree/node.ts';
import type { Statements } from './statements.ts';

/** "en_us" becomes "en-US". A list of languages, or a word such as "English", gives nothing. */
const normalised = cached((stated): string => {
  const tag = stated
    .trim()
    .replaceAll('_', '-')
    .replace(/\.utf-?8$/i, '');
  if (!/^[a-z]{2,3}(-[a-z\d]{1,8})*$/i.test(tag) || /^(und|zxx|mul)\b/i.test(tag)) return '';
  return attempt(() => Intl.getCanonicalLocales(tag)[0]) ?? '';
});

export function languageOf({ response }: Document, statements: Statements): string | undefined {
  const { html, works, pages } = statements;
  return [
    ...['lang', 'xml:lang'].map((name) => html && attributeOf(html, name)),
    ...statements.meta('content-language'),
    response.headers['content-language'],
    ...statements.texts([...works, ...pages], 'inLanguage'),
    ...statements.meta('og:locale', 'dc.language', 'citation_language', 'language'),
  ]
    .map((stated) => (stated && stated.length < 50 ? normalised(stated) : ''))
    .find(Boolean);
}
